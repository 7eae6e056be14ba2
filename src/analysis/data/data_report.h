/* The tables data, sizes and advice, and their view. */
#pragma once

#include "model/profile/data_summary.h"
#include "model/table/report.h"

/* The table has `limit` rows, and the view at most `view_limit`. */
void data_report(const DataSummary *summary, size_t limit, size_t view_limit, Report *report);

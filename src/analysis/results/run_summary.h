/* The tables of `run` and `parse`: the rows themselves, and the text view that sums them up. */
#pragma once

#include "model/rows/result.h"
#include "model/table/report.h"

void run_summary_report(const Results *rows, Report *report);

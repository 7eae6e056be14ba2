/* The tables and text of `benchcli compare`. */
#pragma once

#include "analysis/results/compare.h"
#include "model/report.h"

/* Unless it `shows_all`, the view leaves out minor counts and the end of a long list. */
void comparison_report(const Comparison *comparison, bool shows_all, Report *report);

/* Says so if some of the rows are from a batch before the latest. */
void comparison_note_older_rows(const Results *rows, Report *report);

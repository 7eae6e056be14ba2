/* The tables and text of `benchcli compare`. */
#pragma once

#include "analysis/results/compare.h"
#include "model/table/report.h"

/* The view starts with the verdict. Unless it `shows_all`, a benchmark gets one line at most. */
void comparison_report(const Comparison *comparison, bool shows_all, Report *report);

/* Says so if some of the rows are from a batch before the latest. */
void comparison_note_older_rows(const Results *rows, Report *report);

/* Sentences on the differences in setup, or "". */
char *comparison_describe_setups(const Comparison *comparison);

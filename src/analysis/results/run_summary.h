/* The tables of `run` and `parse`: the rows themselves, and the text view that sums them up. */
#pragma once

#include "model/report.h"
#include "model/result.h"

void run_summary_report(const Results *rows, Report *report);

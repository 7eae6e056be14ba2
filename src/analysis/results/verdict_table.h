/* The table `verdicts`: one row for each benchmark of a comparison, as a test runner would give. */
#pragma once

#include "analysis/results/compare.h"
#include "model/table/report.h"

void verdict_table_add(const Comparison *comparison, Report *report);

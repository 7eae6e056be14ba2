/* Fills the columns `subject`, `author` and `position`. */
#pragma once

#include "cli/row_output.h"
#include "run/git/commits.h"
#include "run/plan/benchmark.h"

/* For the commit that the benchmark's work tree is at. The columns stay empty if git cannot tell.
 */
void commit_columns_describe_head(RowOutput *output, const Benchmark *benchmark);

void commit_columns_set(RowOutput *output, const Commit *commit, const char *position);

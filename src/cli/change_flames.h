/* --flames DIR: a flame graph of the change in each benchmark that regressed. */
#pragma once

#include "analysis/results/compare.h"
#include "cli/command.h"

extern const Option flames_options[];

/* The rows name their profiles by absolute paths. Does nothing without that option. */
bool change_flames_write(const Settings *settings, const Comparison *comparison,
                         const Results *before, const Results *after, GError **error);

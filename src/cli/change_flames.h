/* --flames DIR: a flame graph of the change in each benchmark that regressed. */
#pragma once

#include "analysis/results/compare.h"
#include "cli/command.h"
#include "model/profile/flame_graph.h"

extern const Option flames_options[];

/* From the paths of two profiles. NULL if one is gone, or lacks the metric or the phase, which may
 * be "". */
FlameGraph *change_flame_draw(const char *before, const char *after, const char *metric,
                              const char *phase);

/* The rows name their profiles by absolute paths. Does nothing without that option. */
bool change_flames_write(const Settings *settings, const Comparison *comparison,
                         const Results *before, const Results *after, GError **error);

/* Takes back the regressions of an outcome that a moved collection explains, or a commit accepts.
 */
#pragma once

#include "analysis/results/compare_samples.h"

/* The changes must have been judged. */
void excuses_apply(const Comparer *comparer, Outcome *outcome);

/*
 * Earlier work decides when garbage is collected, and how much there is. So a row whose other
 * work is the same is not accused of one more collection, or of dearer ones.
 */
#pragma once

#include "analysis/results/compare_samples.h"

/* Turns into noise what is no regression without them. The changes must have been judged. */
void moved_collections_excuse(const Comparer *comparer, Outcome *outcome);

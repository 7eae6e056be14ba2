/*
 * Earlier work decides when garbage is collected, and how much there is. So a row whose other
 * work is the same is not accused of one more collection, or of dearer ones.
 */
#pragma once

#include "analysis/profile/find_causes.h"
#include "analysis/results/gate_rules.h"

#define MOVED_COLLECTION_NOTE "earlier work left it more to collect"

/* True if the pair has such a rise. `source` may be NULL, and a path "". */
bool moved_collections_find(const ProfileSource *source, const char *const paths[SIDE_COUNT],
                            const GatePair *pair, const char *phase, Counts *rise);

/* Whether a regression is none without that rise. */
bool moved_collections_explain(const GatePair *pair, const Counts *rise, MetricId id, Limit limit,
                               int64_t before, int64_t after);

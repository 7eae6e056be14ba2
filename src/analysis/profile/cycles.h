/* Strongly connected components of a call graph. */
#pragma once

#include "model/cost_map.h"

/* For each node, a number that it shares with those that it both reaches and is reached from. */
uint32_t *cycles_find(uint32_t node_count, const CostMap *calls);

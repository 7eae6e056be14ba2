/* Finds the cycles of a call graph (its strongly connected components). */
#pragma once

#include "model/profile/cost_map.h"

/* Gives each node a component number. Two nodes share one if each can reach the other. */
uint32_t *cycles_find(uint32_t node_count, const CostMap *calls);

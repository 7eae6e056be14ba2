/*
 * To see the misses of the smallest caches is slow, so a long run has them seen in one short window
 * of each span, which stands for all of it.
 */
#pragma once

#include "engine/core/basics.h"

/* Opens or closes a window if that is due. Returns the number of blocks at which the next is. */
uint64_t size_sampling_update(uint64_t blocks_done);

/* Follows the calls and returns of a trace, and counts its stretches by context. */
#pragma once

#include "engine/ir/trace.h"

/* What translated code knows a stretch by. It is the same in every run. */
static inline uint64_t stretch_id(Addr block_address, size_t index)
{
    return block_address * BLOCK_STRETCH_LIMIT + index;
}

void stretch_contexts_define(const Installation *installation);
bool stretch_contexts_are_nearly_full(void);
void stretch_contexts_forget(void);

/* `cell` is the predictor's. Returns the tag of the context that the stretch ran in. */
uint32_t stretch_contexts_count(const TracedStretch *stretch, size_t cell);

/* The tally of each of a script's contexts. */
#pragma once

#include "engine/profile/tally.h"

extern Tally *tallies; /* by context */

void tallies_init(void);

/* For the next two. */
void tallies_list(uint32_t context);

INLINE Tally *tallies_find(uint32_t context)
{
    if (SELDOM(!tallies[context].is_listed))
        tallies_list(context);
    return &tallies[context];
}

/* Makes this context the running one. */
INLINE void tallies_use(uint32_t context)
{
    current_tag = context_tag(context);
    running_tally = tallies_find(context);
    __builtin_prefetch(&tallies[contexts_last_found->next_found]);
}

INLINE void tallies_count_call(uint32_t context)
{
    tally_add_call(tallies_find(context));
}

void tallies_add_misses(const Miss *misses, size_t count);

/* Sends the costs since the last call. */
void tallies_send(void);

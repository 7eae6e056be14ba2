/* The costs of a function that has no lines, in each context. They need only one sum. */
#pragma once

#include "engine/profile/tally.h"

/* The function that was entered after this one the last time, and so is worth prefetching. */
typedef struct {
    uint32_t slot_offset;
    int32_t tally_distance;
} NextEntry;

/* A pointer to one may be kept past a send, so its user must check the function and the tag. */
typedef struct {
    Addr function;
    uint32_t size; /* the function's if the context is of that function, and otherwise 0 */
    uint32_t tag;  /* of its context, or 0 once it has been sent */
    Tally tally;
    NextEntry next_entry;
} FunctionTally;

_Static_assert(sizeof(FunctionTally) == 64, "each takes one line of the processor's caches");

static inline FunctionTally *function_tally_of(Tally *tally)
{
    return (FunctionTally *)((char *)tally - offsetof(FunctionTally, tally));
}

/* For a back end that keeps each NextEntry. */
extern Tally *last_entered;

void function_tallies_init(void);

/* This may send the others. The tally stays valid until the next send. */
Tally *function_tallies_find(Addr function, uint32_t context);

/* Makes this function's tally in the running context the running one. */
INLINE void function_tallies_use(Addr function)
{
    const FunctionTally *running = function_tally_of(running_tally);
    if (SELDOM(running->function != function || running->tag != current_tag))
        running_tally = function_tallies_find(function, context_of_tag(current_tag));
}

/*
 * Adds each miss to the tally that was running, if that is of the miss's function and context.
 * Lists the rest in `others`, and returns their number.
 */
size_t function_tallies_add_misses(const Miss *misses, size_t count, const Miss **others);

/* Returns the running tally's `call_tag`, and makes that context at its first call. */
uint32_t function_tallies_find_call_tag(void);

/* Sends the costs since the last call, and the runs of stretches too, whose slots lead here. */
void function_tallies_send(void);

/* The costs of a function that has no lines, in each context. They need only one sum. */
#pragma once

#include "engine/profile/tally.h"

/* A pointer to one may be kept past a send, so its user must check the function and the tag. */
typedef struct {
    Addr function;
    uint32_t size; /* the function's if the context is of that function, and otherwise 0 */
    uint32_t tag;  /* of its context, or 0 once it has been sent */
    Tally tally;

    /* For a guess at the tally of the next call. */
    uint32_t caller_tag;   /* the running tag when it was last called, or 0 */
    int32_t next_distance; /* to the tally that was called next, the last time */
} FunctionTally;

_Static_assert(sizeof(FunctionTally) == 64, "each takes one line of the processor's caches");

static inline FunctionTally *function_tally_of(Tally *tally)
{
    return (FunctionTally *)((char *)tally - offsetof(FunctionTally, tally));
}

/*
 * Where that guess fails, a hint has the tally's distance from the first. Its place is the number
 * of the caller's context times HINTS_PER_CONTEXT, plus a hash of the function. So the function
 * proves a hint right, and contexts that run together have theirs in the same pages.
 */
enum { HINTS_PER_CONTEXT = 4, HINT_SPREAD_BITS = 10, HINT_FACTOR = 0x61c88647 };
extern uint32_t *call_hints;
extern Tally *first_function_tally, *last_called;

void function_tallies_init(void);

/* This may send the others. The tally stays valid until the next send. */
Tally *function_tallies_find(Addr function, uint32_t context);

/* At a function's first instruction: moves to its context, and counts the call if it is one. */
void function_tallies_enter(Addr function);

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

/* Sends the costs since the last call. */
void function_tallies_send(void);

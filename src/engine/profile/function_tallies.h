/* The costs of a function that has no lines, in each context. They need only one sum. */
#pragma once

#include "engine/profile/tallies.h"

/* A pointer to one may be kept past a send, so its user must check the function and the tag. */
typedef struct {
    Key key;           /* as function_tally_key gives it */
    uint32_t tag;      /* of its context, or 0 once it has been sent */
    uint32_t call_tag; /* of the context of its calls, or 0 before the first */
    Tally tally;
} __attribute__((aligned(32))) FunctionTally;

/* Its `kind` is the function's size if the context is of that function, and otherwise 0. */
static inline Key function_tally_key(Addr function, uint32_t context)
{
    const Context *own = context_at(context);
    return (Key){function, context, own->key.value == function ? own->size_without_lines : 0};
}

static inline FunctionTally *function_tally_of(Tally *tally)
{
    return (FunctionTally *)((char *)tally - offsetof(FunctionTally, tally));
}

/* For a back end that keeps each NextEntry. */
extern Tally *last_entered;

void function_tallies_init(void);

/* This may send them. */
void function_tallies_make_room(size_t count);

void function_tallies_prefetch(const Key *keys, size_t count);

/* There must be room. The tally stays valid until the next send. */
Tally *function_tallies_find(Key key);

/* The same, but it makes room. */
Tally *function_tallies_find_in(Addr function, uint32_t context);

/* Makes this function's tally in the running context the running one. */
INLINE void function_tallies_use(Addr function)
{
    const FunctionTally *running = function_tally_of(running_tally);
    if (SELDOM(running->key.value != function || running->tag != current_tag))
        running_tally = function_tallies_find_in(function, context_of_tag(current_tag));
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

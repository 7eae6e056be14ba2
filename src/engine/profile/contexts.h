/* The tree of calls that a profile's costs belong to. protocol.h says what a context is. */
#pragma once

#include "engine/core/core.h"
#include "engine/core/table.h"
#include "engine/protocol.h"
#include "engine/sim/last_level.h"

typedef struct {
    Key key;             /* its value, its parent and its ContextKind */
    uint32_t stands_for; /* its own number, or that of the context to use in its place */
    uint32_t next_found; /* the context that was looked up after this one, the last time */
    uint32_t folded;     /* the CONTEXT_FOLDED that its calls go to, or 0 */
    uint32_t sent_epoch;
    uint16_t depth : 15;
    uint16_t is_repeat : 1; /* its caller has called its function before on this stack */
    uint16_t thread;
    uint32_t patterns;           /* of --function that it or a context above it matches */
    uint32_t size_without_lines; /* of a CONTEXT_FUNCTION */
    uint32_t first_child;
    uint32_t siblings[2];     /* with that, a binary tree by the bits of their hashes */
    uint64_t functions_above; /* a bit by hash for it and each above it, to spare a search */
} Context;

typedef struct {
    Context *rows; /* from 1 */
    uint32_t count, limit;
} Contexts;

extern Contexts contexts;

/*
 * Translated code holds a context as a tag: its number, scrambled so that the tags of neighbours
 * lie far apart, and times TAG_SCALE. No tag is 0.
 */
enum { TAG_SCALE = 32 };
#define TAG_FACTOR UINT32_C(648055)
#define TAG_INVERSE UINT32_C(864282183)
_Static_assert(TAG_FACTOR *TAG_INVERSE == 1, "a tag must give its number back");

static inline uint32_t context_tag(uint32_t number)
{
    return number * TAG_FACTOR * TAG_SCALE;
}

static inline uint32_t context_of_tag(uint32_t tag)
{
    return tag * TAG_INVERSE / TAG_SCALE;
}

static inline Context *context_at(uint32_t number)
{
    return contexts.rows + number;
}

void contexts_init(void);

/* Half is kept back until a second request or a framework's timer starts. */
void contexts_use_all_room(void);

/* Threads share one, unless their work may go to different phases. */
uint32_t contexts_root(ThreadId thread);

/* For the next function. */
extern Context *contexts_last_found;
uint32_t contexts_search(uint32_t parent, ContextKind kind, uint64_t value);

/*
 * Past a limit this gives a CONTEXT_FOLDED, or one of a script's functions or lines right under
 * that. A program mostly goes to the first child, or else the way that it went before.
 */
INLINE uint32_t contexts_child(uint32_t parent, ContextKind kind, uint64_t value)
{
    uint32_t number = context_at(parent)->first_child;
    if (!keys_are_equal(context_at(number)->key, (Key){value, parent, kind}))
        number = contexts_last_found->next_found;
    Context *guess = context_at(number);
    if (SELDOM(!keys_are_equal(guess->key, (Key){value, parent, kind})))
        return contexts_search(parent, kind, value);
    contexts_last_found->next_found = number;
    contexts_last_found = guess;
    return guess->stands_for;
}

/* Defines the context for benchcli, unless that is done. */
EngineOrigin contexts_send(uint32_t number);

/* Rises when benchcli needs every definition again: in a forked child, and when code is replaced.
 */
extern uint32_t definitions_epoch;

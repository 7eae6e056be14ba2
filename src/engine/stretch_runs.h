/*
 * Counts how often each stretch of machine code runs in each context. Translated code counts in a
 * slot, which it finds by adding the context's tag and the stretch's. A slot that another pair
 * needs is emptied into a table.
 */
#pragma once

#include "engine/contexts.h"
#include "engine/counters.h"
#include "engine/last_level.h"
#include "engine/mappings.h"

/* `counts` and `other_counts` are for the two predictions of a branch. */
typedef struct {
    uint64_t counts;
    uint32_t tag; /* of the context, or 0 */
    uint32_t row;
    uint64_t other_counts;
    uint32_t next_tag; /* of the context that the stretch leads to */
} Slot;

_Static_assert(sizeof(Slot) == TAG_SCALE, "a tag is an offset among the slots");

enum { SLOT_MASK = (STRETCH_LIMIT - 1) * sizeof(Slot) };

extern Slot stretch_slots[STRETCH_LIMIT];

void stretch_runs_init(void);

/* In place of that, as the slots count against a ulimit -v. */
void stretch_runs_give_up_slots(void);

/* Returns the stretch's tag. */
uint32_t stretch_runs_define(Addr block, CodeFunction function, const Stretch *stretch,
                             const StaticCosts *of_block);

/* Whether another block might find no room. */
bool stretch_runs_are_nearly_full(void);

/* Forgets every stretch. No translation that has one may be left. */
void stretch_runs_forget(void);

/* Gives the slot at this offset to the running context. */
void stretch_runs_claim(Addr unused, uint32_t offset);

/* Counts one run of a stretch that has no branch. */
void stretch_runs_count(Addr unused, uint32_t stretch_tag);

void stretch_runs_add_misses(const Miss *queued, size_t count);

/* Sends the costs since the last call. */
void stretch_runs_send(void);

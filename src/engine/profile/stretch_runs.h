/*
 * Counts how often each stretch of machine code runs in each context. A back end counts in a
 * slot, which it finds by adding the context's tag and the stretch's. A slot that another pair
 * needs is emptied into a table. A function that is tallied has no slots.
 */
#pragma once

#include "engine/profile/contexts.h"
#include "engine/profile/mappings.h"
#include "engine/sim/predictor.h"
#include "engine/sim/stretch.h"

typedef struct {
    Cells cells;
    uint32_t tag;      /* of the context, or 0 */
    uint32_t next_tag; /* of the context that the stretch leads to */
} Slot;

_Static_assert(sizeof(Slot) == TAG_SCALE, "a tag is an offset among the slots");

enum { SLOT_MASK = (STRETCH_LIMIT - 1) * sizeof(Slot) };

extern Slot stretch_slots[STRETCH_LIMIT];

void stretch_runs_init(void);

/* In place of that, as the slots count against a ulimit -v. */
void stretch_runs_give_up_slots(void);

/* Returns the stretch's tag. */
uint32_t stretch_runs_define(Addr block, const Stretch *stretch, const StaticCosts *of_block);

/* Whether another block might find no room. */
bool stretch_runs_are_nearly_full(void);

/* Forgets every stretch. No translation that has one may be left. */
void stretch_runs_forget(void);

/* Gives the slot at this offset to the running context. */
void stretch_runs_claim(uint32_t offset);

/* That of a stretch in the running context. */
INLINE Slot *stretch_runs_slot(uint32_t stretch_tag)
{
    uint32_t offset = (current_tag + stretch_tag) & SLOT_MASK;
    Slot *slot = (Slot *)((char *)stretch_slots + offset);
    if (SELDOM(slot->tag != current_tag))
        stretch_runs_claim(offset);
    return slot;
}

/* Sends the costs since the last call. */
void stretch_runs_send(void);

/*
 * In a profile, translated code adds up the running tally's PackedCosts in two registers. It hands
 * them over before another tally runs, and before any function of the engine does. They also go to
 * a tally of all, so that their stretches need no counters.
 *
 * With no profile they count mispredictions, which their stretches' counters then leave out.
 */
#pragma once

#include "engine/profile/tally.h"

extern Tally held_costs_total;

/* The registers add to the first two. */
typedef struct {
    uint64_t conditional;
    uint64_t by_both; /* conditional or indirect, where the longer history fails too */
    uint64_t indirect;
} HeldMispredictions;

extern HeldMispredictions held_mispredictions;

/* What the registers had when translated code was left, or faulted. */
extern PackedCosts held_costs_left;

/* What a stretch adds to the registers. As constants in the code they would take more bytes. */
typedef struct {
    uint64_t first_words[CELL_COUNT]; /* by the Cell of a conditional branch */
    uint64_t second_word;
} PackedStretch;

void held_costs_init(void);

/* It stays valid as long as the stretch's counter does. */
const PackedStretch *held_costs_pack(const Stretch *stretch);

/* Hands over held_costs_left. */
void held_costs_settle(void);

/* One of these is due when a weight overflows. The first is for the running tally too. */
void held_costs_unpack(void);
void held_costs_unpack_total(void);

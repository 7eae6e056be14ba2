/* The costs of a function that has no lines, in each context. They need only one sum. */
#pragma once

#include "engine/profile/tallies.h"

void function_tallies_init(void);

/* This may send them. */
void function_tallies_make_room(size_t count);

/* A key has the function's start and the context. */
void function_tallies_prefetch(const Key *keys, size_t count);

/* There must be room. The tally stays valid until the next send, which raises the epoch. */
Tally *function_tallies_find(Key key);
extern uint32_t function_tallies_epoch;

/* Sends the costs since the last call, and the runs of stretches too, whose slots lead here. */
void function_tallies_send(void);

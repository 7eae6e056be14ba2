/* Adds up the misses by instruction and owner, with what tells why they happen. */
#pragma once

#include "engine/data/blocks.h"
#include "engine/sim/line_watch.h"

/* The owner of the block that the running thread is allocating, or 0. */
extern uint32_t uses_allocating;

/*
 * How many uses each one stands for that only a small cache would miss. It may be 0, and unless it
 * is 1 they go to this part of the sample.
 */
void uses_set_weight(uint32_t weight, uint32_t part);

/* So far, with their weights. */
extern uint64_t uses_seen;

void uses_init(void);

/* `misses` is their queue, once the last level has been simulated. */
void uses_add(const LineUse *uses, size_t count, const Miss *misses);
void uses_add_false_sharing(Addr address);

/* Takes the lines that are still in the first level as having left it. */
void uses_finish(void);

/* Sends those since the last call. */
void uses_send(void);

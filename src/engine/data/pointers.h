/*
 * Now and then looks for pointers into blocks, in registers, frames and other data. benchcli finds
 * their types in the debug information, and so those of the blocks.
 */
#pragma once

#include "engine/core/guest.h"
#include "engine/data/blocks.h"

void pointers_init(void);

/* For a thread that is between two blocks of code. */
void pointers_sample_thread(GuestState *guest, Addr instruction);

/* Right after an allocator has returned to `instruction`. */
void pointers_sample_allocation(GuestState *guest, Addr instruction, uint32_t owner);

/* Looks around an address in a block or variable. */
void pointers_sample_data(Extent block, Addr address);

void pointers_sample_variables(size_t count);

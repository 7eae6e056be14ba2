/* Places in the program that the engine notices, without adding an instruction. */
#pragma once

#include "engine/core/guest.h"

/* It may change the general registers. */
typedef void Hook(GuestState *guest);

void hooks_init(void);

/* For a function that has not yet run. An address may have several hooks, and each once. */
void hooks_add(Addr address, Hook *hook);

/* From a hook: calls `hook` once, when the thread has returned from this function. */
void hooks_call_on_return(Hook *hook);

/* Forgets those in a range that is unmapped. */
void hooks_forget(Addr start, size_t size);

bool hooks_exist(Addr address);
void hooks_run(Addr address);

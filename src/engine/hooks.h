/* Functions of the program whose calls the engine notices, without adding an instruction. */
#pragma once

#include "engine/core.h"
#include "engine/protocol.h"

/* It may change the general registers. */
typedef void Hook(GuestState *guest);

/* For the function that starts at `address`, or NULL. */
Hook *hooks_find(Addr address);

/* Forgets the functions in a range that is unmapped. */
void hooks_forget(Addr start, size_t size);

/* To be called before the first instruction. Tells what was found. */
EngineStart hooks_start_program(void);

/* For a function that has not yet run. */
void hooks_add(Addr address, Hook *hook);

/* From a hook: calls `hook` once, when the thread has returned from this function. */
void hooks_call_on_return(GuestState *guest, Hook *hook);

/* The start of the code of PHP, or 0 in another program. */
Addr hooks_php_code(void);

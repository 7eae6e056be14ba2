/* Tells benchcli which files hold the program's code, and asks it what is in them. */
#pragma once

#include "engine/core.h"
#include "engine/protocol.h"

/* To be called before a message with this address. */
void mappings_announce(Addr address);

/* After that, each is announced again. */
void mappings_forget(void);

/* Each lets benchcli open files of code early, before the benchmark can remove them. */
void mappings_announce_all(void);
void mappings_announce_new(Addr address);

/* Asks about the file at `address`. Returns the content of the answer, for VG_(free), or NULL. */
void *mappings_ask(EngineMessage question, Addr address, size_t *size);

/* The start of the nearest function at or before `address` in its file, or 0. */
Addr mappings_function_of(Addr address);

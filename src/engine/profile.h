/* Records costs by context. benchcli finds the names and lines of addresses afterwards. */
#pragma once

#include "engine/last_level.h"

/* A process records one kind from its first instruction to its last. */
typedef enum { PROFILE_NONE, PROFILE_OF_CODE, PROFILE_OF_PHP } ProfileKind;

extern ProfileKind profile_kind;

/* To be called before the first translation. Returns what translations depend on. */
uint64_t profile_start(void);

void profile_switch_to(ThreadId thread);
void profile_end_thread(ThreadId thread);

void profile_add_misses(const Miss *misses, size_t count);

/* Sends the costs since the last call. */
void profile_send(void);

/* While it is off, costs are dropped where they would be sent. */
void profile_set_recording(bool records);
extern bool profile_is_recording;

/* In a forked child, of which benchcli knows nothing yet. */
void profile_restart(void);

/* To be called before a range is unmapped or replaced, so that its costs go to the code there. */
void profile_send_before_unmapping(Addr start, size_t size);

/* Records costs by context. benchcli finds the names and lines of addresses afterwards. */
#pragma once

#include "engine/profile/follower.h"
#include "engine/sim/last_level.h"

/* A process records one kind from its first instruction to its last. */
typedef enum { PROFILE_NONE, PROFILE_OF_CODE, PROFILE_OF_SCRIPT } ProfileKind;

extern ProfileKind profile_kind;
extern const StackFollower *profile_follower; /* of a PROFILE_OF_SCRIPT; otherwise NULL */

/* To be called before the first translation. `follower` is prepared, or NULL. */
void profile_start(const StackFollower *follower);

void profile_switch_to(ThreadId thread);
void profile_end_thread(ThreadId thread);

void profile_add_misses(const Miss *misses, size_t count);

/* Sends the costs since the last call. */
void profile_send(void);

/* From now on, that ends in a call of `send`. */
void profile_also_send(void (*send)(void));

/* While it is off, costs are dropped where they would be sent. */
void profile_set_recording(bool records);
bool profile_is_recording(void);

/* In a forked child, of which benchcli knows nothing yet. */
void profile_restart(void);

/* These see to it that the costs of code go to the file that held it at the time. */
void profile_before_system_call(const SystemCall *call);
void profile_after_system_call(const SystemCall *call);

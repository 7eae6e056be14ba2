/*
 * Follows Node's JavaScript from outside. Each call of it has a frame on the machine's stack, which
 * holds its function, whether V8 interprets that or has compiled it.
 */
#pragma once

#include "engine/core/guest.h"
#include "engine/profile/follower.h"

extern const StackFollower node_follower;

void node_follow_init(void);
void node_follow_after_system_call(const SystemCall *call);

void node_follow_start_script(void);

/* At the start of a function of V8's compilers. If it is true, the next must follow its return. */
bool node_follow_start_optimising(GuestState *guest);
void node_follow_end_own_work(GuestState *guest);

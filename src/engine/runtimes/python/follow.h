/* Follows Python's frames and lines from outside, for a profile of the script. */
#pragma once

#include "engine/profile/follower.h"

extern const StackFollower python_follower;

/* To be called before the program is loaded. */
void python_follow_init(void);

void python_follow_after_system_call(const SystemCall *call);

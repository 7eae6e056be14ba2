/* Estimates stacks for a profile that has only the calls between its functions. */
#pragma once

#include "analysis/profile/event_stacks.h"

/*
 * A function is taken to divide its cost in the same way whoever calls it. The costs add up to the
 * profile's total. The profile needs PROFILE_CALLS, and gets a function for calls that are too
 * small.
 */
EventStacks *stacks_estimate(Profile *profile, const EventColumn *event);

/* A profile's costs by call stack, and the sums that follow from them. */
#pragma once

#include "base/error.h"
#include "model/profile/profile.h"

/* Stands for the frames that were past a limit. */
#define FOLDED_FRAMES "(folded)"

static inline FrameKey profile_frame(const Profile *profile, int32_t frame)
{
    return profile->frames.keys[frame].frame;
}

/* False also if only some of the files that were added up have stacks. */
bool profile_has_stacks(const Profile *profile);

/* By frame: its costs with all that it calls, and its calls. For g_free; NULL on overflow. */
int64_t *stacks_inclusive_costs(const Profile *profile);

/* By frame: whether one of its callers is in the same group. */
bool *stacks_find_recursion(const Profile *profile, const uint32_t *group_of_frame,
                            size_t group_count);

/* Adds up the samples of the chosen frames. `rows` has those to look at, or is NULL for all. */
void stacks_sum_frames(const Profile *profile, const bool *is_chosen, const GArray *rows,
                       int64_t costs[EVENT_LIMIT + 1]);

/* The same for the frames under FOLDED_FRAMES. */
void stacks_sum_folded(const Profile *profile, const GArray *rows, int64_t costs[EVENT_LIMIT + 1]);

/* Works out the totals, functions, lines and calls afresh. Fails on overflow. */
bool stacks_sum_up(Profile *profile);

/* All are within "". */
bool phase_is_within(const char *phase, const char *wanted);

/* By frame, for a script's own work or a pattern for functions. For g_free; NULL if none is. */
bool *stacks_find_unmarked_phase(const Profile *profile, const char *phase);

/* Drops the costs of all other phases. `phase` is as a row names it, and may be unmarked. */
bool stacks_keep_phase(Profile *profile, const char *phase, GError **error);

/* The same for --phase, where a marked phase may be named without those around it. */
bool stacks_keep_typed_phase(Profile *profile, const char *name, GError **error);

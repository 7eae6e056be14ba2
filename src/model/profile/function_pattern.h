/* The functions that --function names. */
#pragma once

#include "model/profile/profile.h"

/* `*` stands for any text. A name matches without its parameters, version or compiler's suffix too.
 */
bool function_pattern_matches(const char *pattern, const char *name);

/* By frame: whether it, or one of its callers, matches. For g_free; NULL if none does. */
bool *function_pattern_find_frames(const Profile *profile, const char *pattern);

/* Writes profiles in the callgrind format, by source line. */
#pragma once

#include "base/error.h"
#include "model/profile.h"

/* Replaces `path`. The profile needs PROFILE_LINES. */
bool profile_save(const Profile *profile, const char *path, GError **error);

/* Makes the folder for profile_keep, and checks that it can be written to. */
bool profile_folder_prepare(const char *folder, GError **error);

/* Saves under a new name in `folder`, made from the time and the benchmark, and returns the path.
 */
char *profile_keep(const Profile *profile, const char *folder, int64_t time, const char *benchmark,
                   GError **error);

/* True for a file name that profile_keep might have given. */
bool profile_is_kept_name(const char *name);

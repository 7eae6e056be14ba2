/* The streaming reader for cachegrind, callgrind and Xdebug profiles and their relatives. */
#pragma once

#include "base/input.h"
#include "model/profile/profile.h"

bool callgrind_recognises(Slice start);

/* Adds the file's costs to `profile`, which is of no use after a failure. */
bool callgrind_read(Input *input, Profile *profile, GError **error);

bool callgrind_read_files(char *const *paths, Profile *profile, GError **error);

/* The paths, less the empty files that callgrind's --separate-threads=yes leaves beside the others.
 */
char **callgrind_drop_thread_bases(char *const *paths);

/* Adds up the files, which must count the same events. The result may be `is_cut_short`. */
Profile *callgrind_load_for_viewing(char *const *paths, ProfileDetail detail, GError **error);

Profile *callgrind_load_one(const char *path, ProfileDetail detail, GError **error);

/* Fails if `path` holds something other than a profile, which a mistyped name would destroy. */
bool callgrind_may_replace(const char *path, GError **error);

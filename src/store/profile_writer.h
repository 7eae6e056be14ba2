/* Writes profiles in the callgrind format, by source line. */
#pragma once

#include "base/error.h"
#include "model/profile/profile.h"

#include <stdio.h>

/* The profile needs PROFILE_LINES. */
void profile_write(FILE *stream, const Profile *profile);

/* Writes it to `path`, in place of any file there. */
bool profile_save(const Profile *profile, const char *path, GError **error);

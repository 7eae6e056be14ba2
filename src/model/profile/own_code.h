/* Tells the user's own functions from those of libraries and of the system. */
#pragma once

#include "model/profile/profile.h"

/* By function. For g_free. */
bool *own_code_find(const Profile *profile);

/* A function is the user's if both its source file and its executable or library are. */
bool own_code_has_file(const char *path);
bool own_code_has_object(const char *path);

/* Names each source file of a profile by as few of its folders as tell it from the others. */
#pragma once

#include "model/profile/profile.h"

/* From each end of a path to the one file that has it, or to NULL. It borrows from the profile. */
typedef GHashTable FileNames;

FileNames *file_names_new(const Profile *profile);

/* As function_place, but "net/util.c" if the profile has a "db/util.c" too. */
const char *file_names_place(FileNames *names, const char *file, const char *object);

/* Opens the profiles that rows name, for analyses that want to name a function. */
#pragma once

#include "analysis/profile/cause.h"

typedef struct {
    ProfileSource source;
    char *folders[SIDE_COUNT]; /* that each side's paths start from */
    char *paths[SIDE_COUNT];   /* of the pair in memory */
    Profile *profiles[SIDE_COUNT];
    Pairing *pairing;
    GPtrArray *problems;
} KeptProfiles;

/* The arguments are the files that each side's rows came from. */
KeptProfiles *kept_profiles_new(const char *before_file, const char *after_file);
void kept_profiles_free(KeptProfiles *kept);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeptProfiles, kept_profiles_free)

/* The path of a profile that a row in a file in `folder` names. */
char *kept_profile_path(const char *folder, const char *name);

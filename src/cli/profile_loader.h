/* Loads the kept profiles on the two sides of a change, for finding its causes. */
#pragma once

#include "analysis/profile/find_causes.h"

typedef struct {
    ProfileSource source;
    char *results[SIDE_COUNT]; /* the file that each side's rows came from */
    char *paths[SIDE_COUNT];   /* of the pair in memory */
    Profile *profiles[SIDE_COUNT];
    Pairing *pairing;
    LineMap *lines;
    GPtrArray *problems;
} ProfileLoader;

/* The arguments are the files that each side's rows came from. */
ProfileLoader *profile_loader_new(const char *before_file, const char *after_file);
void profile_loader_free(ProfileLoader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileLoader, profile_loader_free)

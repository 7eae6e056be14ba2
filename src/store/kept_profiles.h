/*
 * The profiles that --profiles keeps: how they are named, found again and removed. A row names its
 * profile by a path from the folder of the file that holds the row, here called `results`.
 */
#pragma once

#include "base/error.h"
#include "model/profile/profile.h"

/* Makes the folder, and checks that it can be written to. */
bool kept_profiles_prepare_folder(const char *folder, GError **error);

/* Saves under a new name, made from the time and the benchmark. Returns the path. */
char *kept_profile_save(const Profile *profile, const char *folder, int64_t time,
                        const char *benchmark, GError **error);

/* From the name in a row to a path, and back. */
char *kept_profile_path(const char *results, const char *name);
char *kept_profile_name(const char *results, const char *path);

/* Removes from `folder` the kept profiles that rows name and none needs. */
typedef struct ProfilePruner ProfilePruner;

ProfilePruner *profile_pruner_new(const char *results, const char *folder);
void profile_pruner_free(ProfilePruner *pruner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfilePruner, profile_pruner_free)

void profile_pruner_add(ProfilePruner *pruner, const char *name, bool is_needed);

/* Returns the paths that it removed or, if it `is_dry`, would remove. */
GPtrArray *profile_pruner_run(const ProfilePruner *pruner, bool is_dry, size_t *kept_count,
                              GError **error);

#include "cli/profile_loader.h"

#include "base/text.h"
#include "parse/callgrind.h"

char *kept_profile_path(const char *folder, const char *name)
{
    g_autofree char *beside =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    /* Rows that were printed and redirected name their profiles from the working folder. */
    bool is_elsewhere =
        !g_file_test(beside, G_FILE_TEST_EXISTS) && g_file_test(name, G_FILE_TEST_EXISTS);
    return is_elsewhere ? g_strdup(name) : g_steal_pointer(&beside);
}

static void unload(KeptProfiles *kept)
{
    g_clear_pointer(&kept->pairing, pairing_free);
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_clear_pointer(&kept->profiles[side], profile_free);
}

static Profile *load_side(const KeptProfiles *kept, Side side, GError **error)
{
    g_autofree char *path = kept_profile_path(kept->folders[side], kept->paths[side]);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return callgrind_load_one(path, PROFILE_CALLS, error);
    error_set(error, "%s is gone", path);
    return NULL;
}

static void load_pair(KeptProfiles *kept, GError **error)
{
    const Profile *before = kept->profiles[SIDE_BEFORE] = load_side(kept, SIDE_BEFORE, error);
    const Profile *after = kept->profiles[SIDE_AFTER] =
        before ? load_side(kept, SIDE_AFTER, error) : NULL;
    if (after && before->has_php_functions != after->has_php_functions)
        error_set(error, "only one of %s and %s was made with --php-functions",
                  kept->paths[SIDE_BEFORE], kept->paths[SIDE_AFTER]);
    else if (after)
        kept->pairing = pairing_new(before, after, NULL, error);
}

static const Pairing *load(const char *before, const char *after, void *context)
{
    KeptProfiles *kept = context;
    if (g_strcmp0(before, kept->paths[SIDE_BEFORE]) == 0 &&
        g_strcmp0(after, kept->paths[SIDE_AFTER]) == 0)
        return kept->pairing;
    unload(kept);
    text_replace(&kept->paths[SIDE_BEFORE], g_strdup(before));
    text_replace(&kept->paths[SIDE_AFTER], g_strdup(after));
    g_autoptr(GError) error = NULL;
    load_pair(kept, &error);
    if (error && kept->problems->len == 0)
        g_ptr_array_add(kept->problems,
                        g_strconcat("cannot name the functions: ", error->message, NULL));
    return kept->pairing;
}

static bool has_before(const char *before, void *context)
{
    g_autofree char *path =
        kept_profile_path(((const KeptProfiles *)context)->folders[SIDE_BEFORE], before);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

KeptProfiles *kept_profiles_new(const char *before_file, const char *after_file)
{
    KeptProfiles *kept = g_new0(KeptProfiles, 1);
    kept->source = (ProfileSource){load, has_before, kept};
    kept->folders[SIDE_BEFORE] = g_path_get_dirname(before_file);
    kept->folders[SIDE_AFTER] = g_path_get_dirname(after_file);
    kept->problems = g_ptr_array_new_with_free_func(g_free);
    return kept;
}

void kept_profiles_free(KeptProfiles *kept)
{
    if (!kept)
        return;
    unload(kept);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_free(kept->folders[side]);
        g_free(kept->paths[side]);
    }
    g_ptr_array_unref(kept->problems);
    g_free(kept);
}

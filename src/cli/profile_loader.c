#include "cli/profile_loader.h"

#include "base/text.h"
#include "parse/callgrind.h"
#include "store/kept_profiles.h"

static void unload(ProfileLoader *loader)
{
    g_clear_pointer(&loader->lines, line_map_free);
    g_clear_pointer(&loader->pairing, pairing_free);
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_clear_pointer(&loader->profiles[side], profile_free);
}

static Profile *load_side(const ProfileLoader *loader, Side side, GError **error)
{
    g_autofree char *path = kept_profile_path(loader->results[side], loader->paths[side]);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return callgrind_load_one(path, PROFILE_ALL, error);
    error_set(error, "%s is gone", path);
    return NULL;
}

static void load_pair(ProfileLoader *loader, GError **error)
{
    const Profile *before = loader->profiles[SIDE_BEFORE] = load_side(loader, SIDE_BEFORE, error);
    const Profile *after = loader->profiles[SIDE_AFTER] =
        before ? load_side(loader, SIDE_AFTER, error) : NULL;
    const char *language = after ? profiles_differ_in_language(before, after) : NULL;
    if (language)
        error_set(error, "only one of %s and %s names the script's %s functions",
                  loader->paths[SIDE_BEFORE], loader->paths[SIDE_AFTER], language);
    else if (after)
        loader->pairing = pairing_new(before, after, NULL, error);
    if (loader->pairing)
        loader->lines = line_map_new(loader->pairing);
}

static const LineMap *load(const char *before, const char *after, void *context)
{
    ProfileLoader *loader = context;
    if (g_strcmp0(before, loader->paths[SIDE_BEFORE]) == 0 &&
        g_strcmp0(after, loader->paths[SIDE_AFTER]) == 0)
        return loader->lines;
    unload(loader);
    text_replace(&loader->paths[SIDE_BEFORE], g_strdup(before));
    text_replace(&loader->paths[SIDE_AFTER], g_strdup(after));
    g_autoptr(GError) error = NULL;
    load_pair(loader, &error);
    if (error && loader->problems->len == 0)
        g_ptr_array_add(loader->problems,
                        g_strconcat("cannot name the functions: ", error->message, NULL));
    return loader->lines;
}

static bool has_before(const char *before, void *context)
{
    g_autofree char *path =
        kept_profile_path(((const ProfileLoader *)context)->results[SIDE_BEFORE], before);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

ProfileLoader *profile_loader_new(const char *before_file, const char *after_file)
{
    ProfileLoader *loader = g_new0(ProfileLoader, 1);
    loader->source = (ProfileSource){load, has_before, loader};
    loader->results[SIDE_BEFORE] = g_strdup(before_file);
    loader->results[SIDE_AFTER] = g_strdup(after_file);
    loader->problems = g_ptr_array_new_with_free_func(g_free);
    return loader;
}

void profile_loader_free(ProfileLoader *loader)
{
    if (!loader)
        return;
    unload(loader);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_free(loader->results[side]);
        g_free(loader->paths[side]);
    }
    g_ptr_array_unref(loader->problems);
    g_free(loader);
}

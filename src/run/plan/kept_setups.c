#include "run/plan/kept_setups.h"

#include "run/process/private_folder.h"

/* A file is named by this much of its key, which limits their number. */
enum { NAME_LENGTH = 2 };

char *kept_setups_key(Slice facts)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)facts.start,
                                       facts.length);
}

static char *find_path(const char *key)
{
    g_autofree char *folder = private_folder_prepare(g_get_user_cache_dir(), "setups");
    return folder ? g_strdup_printf("%s/%.*s", folder, NAME_LENGTH, key) : NULL;
}

/* The first line shows that the second belongs to the key, and is whole. */
static char *make_contents(const char *key, const char *packed)
{
    g_autofree char *both = g_strconcat(key, packed, NULL);
    g_autofree char *checksum = kept_setups_key(slice_of(both));
    return g_strconcat(checksum, "\n", packed, NULL);
}

char *kept_setups_read(const char *key)
{
    g_autofree char *path = find_path(key);
    g_autofree char *contents = NULL;
    if (!path || !g_file_get_contents(path, &contents, NULL, NULL))
        return NULL;
    const char *end = strchr(contents, '\n');
    g_autofree char *expected = end ? make_contents(key, end + 1) : NULL;
    return g_strcmp0(contents, expected) == 0 ? g_strdup(end + 1) : NULL;
}

void kept_setups_write(const char *key, const char *packed)
{
    g_autofree char *path = find_path(key);
    g_autofree char *contents = make_contents(key, packed);
    if (path)
        g_file_set_contents_full(path, contents, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

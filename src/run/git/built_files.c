#include "run/git/built_files.h"

#include "run/git/folder_tree.h"

#include <stdint.h>
#include <sys/stat.h>

typedef struct {
    const char *folder;
    BuiltFiles *built;
    bool has_build;
} Walk;

/* It has only what tar keeps, so that a build can go on in another CI job. */
static char *fingerprint_in(const char *folder, const char *path)
{
    g_autofree char *whole = g_build_filename(folder, path, NULL);
    struct stat status;
    if (lstat(whole, &status) != 0)
        return g_strdup("");
    return g_strdup_printf("%o.%jx.%jx.%lx", status.st_mode, (uintmax_t)status.st_size,
                           (uintmax_t)status.st_mtim.tv_sec, (unsigned long)status.st_mtim.tv_nsec);
}

static bool add_path(const char *path, EntryKind kind, void *context)
{
    const Walk *walk = context;
    g_hash_table_insert(walk->built, g_strdup(path),
                        walk->has_build && kind != ENTRY_FOLDER ? fingerprint_in(walk->folder, path)
                                                                : g_strdup(""));
    return true;
}

BuiltFiles *built_files_list(const char *folder, bool has_build)
{
    Walk walk = {folder, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), has_build};
    folder_walk(folder, "", add_path, &walk);
    return walk.built;
}

/* A cache that one side's run has filled would change the counts of the other. */
static bool remove_if_new(const char *path, EntryKind kind G_GNUC_UNUSED, void *context)
{
    const Walk *walk = context;
    if (g_hash_table_contains(walk->built, path))
        return true;
    folder_remove_within(walk->folder, path);
    return false;
}

static gboolean is_changed(void *path, void *before, void *folder)
{
    g_autofree char *now = *(const char *)before ? fingerprint_in(folder, path) : NULL;
    return now && g_strcmp0(now, before) != 0;
}

bool built_files_restore(BuiltFiles *built, const char *folder)
{
    folder_walk(folder, "", remove_if_new, &(Walk){folder, built, false});
    return !g_hash_table_find(built, is_changed, (void *)folder);
}

#include "run/git/built_files.h"

#include "base/regex.h"
#include "run/git/folder_tree.h"
#include "run/git/overlay.h"

typedef struct {
    const char *folder;
    BuiltFiles *built;
    bool has_build;
} Walk;

static char *fingerprint_in(const char *folder, const char *path)
{
    g_autofree char *whole = g_build_filename(folder, path, NULL);
    return file_fingerprint(whole);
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

static gboolean lists_headers(void *path, void *fingerprint, void *context G_GNUC_UNUSED)
{
    static FixedRegex names = {.pattern = "\\.(?:d|Po|Plo|ninja_deps)\\z"};
    return *(const char *)fingerprint && regex_matches(&names, slice_of(path), NULL);
}

bool built_files_allow_update(BuiltFiles *built, const char *folder)
{
    static FixedRegex build_files = {.pattern = "(?i)(?:\\A|/)(?:\\w*makefile[^/]*|configure[^/"
                                                "]*|CMakeLists\\.txt|meson[._]\\w+(?:\\.txt)?|"
                                                "build\\.sh)\\z|\\.(?:mk|mak|cmake|m4)\\z"};
    static FixedRegex headers = {.pattern = "\\.(?:h|hh|hpp|hxx|inc|inl|ipp|tpp|def)\\z"};
    static FixedRegex leaves_no_output = {.pattern = "\\.(?:md|rst|rs|go)\\z"};
    bool knows_headers = g_hash_table_find(built, lists_headers, NULL) != NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, built);
    for (void *path, *before; g_hash_table_iter_next(&iterator, &path, &before);) {
        g_autofree char *now = *(const char *)before ? fingerprint_in(folder, path) : NULL;
        if (!now || g_strcmp0(now, before) == 0)
            continue;
        if (regex_matches(&build_files, slice_of(path), NULL) ||
            (!knows_headers && regex_matches(&headers, slice_of(path), NULL)) ||
            (!*now && !regex_matches(&leaves_no_output, slice_of(path), NULL)))
            return false;
    }
    return true;
}

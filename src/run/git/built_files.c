#include "run/git/built_files.h"

#include "base/regex.h"
#include "model/table.h"
#include "run/git/folder_tree.h"
#include "run/git/git.h"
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

/* What shows which of a C or C++ project's files its build follows. */
typedef struct {
    bool has_c_sources;
    GHashTable *listed; /* the names, without folders, in the compiler's dependency files */
    char *includes;     /* the lines that include one source file in another; or NULL */
} Dependencies;

static void dependencies_clear(Dependencies *known)
{
    g_clear_pointer(&known->listed, g_hash_table_unref);
    g_free(known->includes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dependencies, dependencies_clear)

#define C_SOURCE "\\.(c|cc|cpp|cxx)"

static bool is_c_source(const char *path)
{
    static FixedRegex name = {.pattern = C_SOURCE "\\z"};
    return regex_matches(&name, slice_of(path), NULL);
}

static void add_listed_names(GHashTable *names, const char *folder, const char *path)
{
    g_autofree char *whole = g_build_filename(folder, path, NULL);
    g_autofree char *text = NULL;
    g_file_get_contents(whole, &text, NULL, NULL);
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", " \n/:", -1);
    for (char **word = words; *word; word++)
        g_hash_table_add(names, g_strdup(*word));
}

/*
 * Ninja moves the compiler's lists into one binary file. A record has its size first, with the top
 * bit set unless it is a path. A path is padded with NULs, and followed by a checksum.
 */
static void add_ninja_names(GHashTable *names, const char *folder, const char *path)
{
    enum { HEADER_SIZE = 16, WORD = sizeof(uint32_t) };
    g_autofree char *whole = g_build_filename(folder, path, NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_file_get_contents(whole, &bytes, &size, NULL);
    for (size_t next = HEADER_SIZE, length = 0; next + WORD <= size; next += WORD + length) {
        uint32_t head = 0;
        memcpy(&head, bytes + next, WORD);
        length = head & INT32_MAX;
        if (head != length || length <= WORD || next + WORD + length > size)
            continue;
        g_autofree char *listed = g_strndup(bytes + next + WORD, length - WORD);
        g_hash_table_add(names, g_path_get_basename(listed));
    }
}

static Dependencies find_dependencies(BuiltFiles *built, const char *folder)
{
    static const char include_line[] = "# *include.*" C_SOURCE "[\">]";
    static FixedRegex dependency_file = {.pattern = "\\.(?:d|Po|Plo)\\z"};
    Dependencies known = {.listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GList) paths = g_hash_table_get_keys(built);
    for (const GList *path = paths; path; path = path->next) {
        known.has_c_sources |= is_c_source(path->data);
        if (g_str_has_suffix(path->data, ".ninja_deps"))
            add_ninja_names(known.listed, folder, path->data);
        if (regex_matches(&dependency_file, slice_of(path->data), NULL))
            add_listed_names(known.listed, folder, path->data);
    }
    if (known.has_c_sources)
        known.includes = git_ask(folder, NAMES("grep", "--untracked", "-hIE", include_line), NULL);
    return known;
}

/*
 * A file of any name may be included, or be a generator or its input, and a Makefile by itself
 * knows only the sources that it compiles. The compilers of Go, Rust and Java follow their own
 * sources, but beside C such a file may be a generator too.
 */
static bool is_followed(const Dependencies *known, const char *path, bool is_package_manager)
{
    static FixedRegex prose = {.pattern = "\\.(?:md|rst)\\z"};
    static FixedRegex other_language = {.pattern = "\\.(?:rs|go|java)\\z"};
    g_autofree char *name = g_path_get_basename(path);
    return (is_package_manager && !known->has_c_sources) ||
           regex_matches(&prose, slice_of(path), NULL) ||
           ((is_package_manager || !known->has_c_sources) &&
            regex_matches(&other_language, slice_of(path), NULL)) ||
           g_hash_table_contains(known->listed, name) ||
           (is_c_source(path) && !(known->includes && strstr(known->includes, name)));
}

bool built_files_allow_update(BuiltFiles *built, const char *folder, bool is_package_manager)
{
    static FixedRegex build_files = {.pattern = "(?i)(?:\\A|/)(?:\\w*makefile[^/]*|configure[^/]*|"
                                                "CMakeLists\\.txt|meson[._]\\w+(?:\\.txt)?|"
                                                "build\\.sh)\\z|\\.(?:mk|mak|cmake|m4)\\z"};
    static FixedRegex leaves_no_output = {.pattern = "\\.(?:md|rst|rs|go)\\z"};
    g_auto(Dependencies) known = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, built);
    for (void *path, *before; g_hash_table_iter_next(&iterator, &path, &before);) {
        g_autofree char *now = *(const char *)before ? fingerprint_in(folder, path) : NULL;
        if (!now || g_strcmp0(now, before) == 0)
            continue;
        if (!known.listed)
            known = find_dependencies(built, folder);
        if (regex_matches(&build_files, slice_of(path), NULL) ||
            !is_followed(&known, path, is_package_manager) ||
            (!*now && !regex_matches(&leaves_no_output, slice_of(path), NULL)))
            return false;
    }
    return true;
}

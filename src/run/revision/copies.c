#include "run/revision/copies.h"

#include "base/file.h"
#include "base/regex.h"
#include "model/table/table.h"
#include "run/git/git.h"
#include "run/git/tree_watch.h"
#include "run/plan/targets.h"
#include "run/process/executable.h"
#include "run/revision/build.h"

#include <elf.h>
#include <jansson.h>

#define VIRTUALENV_FILE "pyvenv.cfg"

/* From the top of the tree. NULL for a path outside it. */
static char *path_in_tree(const char *tree, const char *path)
{
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    g_autofree char *whole = path_resolve_folder(plain);
    return path_is_within(whole, tree) && whole[strlen(tree)] ? g_strdup(whole + strlen(tree) + 1)
                                                              : NULL;
}

static bool add_copies(Overlay *copies, const char *tree, const Target *target, GHashTable *seen,
                       GError **error)
{
    size_t position = 0;
    for (const Setting *setting;
         (setting = settings_next(target->settings, KEY_copy, &position));) {
        if (!g_hash_table_add(seen, setting->value))
            continue;
        g_autofree char *path = path_in_tree(tree, setting->value);
        if (!path || !g_file_test(setting->value, G_FILE_TEST_EXISTS))
            return setting_reject(setting, error, "is not a file or folder within the work tree");
        overlay_add_path(copies, tree, path);
    }
    return true;
}

/* A build would otherwise find the pip of an active virtualenv on PATH, and change the user's. */
static void add_virtualenvs(Overlay *copies, const char *tree)
{
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *top = g_path_get_dirname(*folder);
        g_autofree char *marker = g_build_filename(top, VIRTUALENV_FILE, NULL);
        g_autofree char *path = path_in_tree(tree, top);
        if (path && g_file_test(marker, G_FILE_TEST_EXISTS))
            overlay_add_path(copies, tree, path);
    }
}

static bool is_elf(const char *path)
{
    FileStart start;
    return file_read_start(path, &start) && g_str_has_prefix(start.bytes, ELFMAG);
}

/* From the top of `tree`, if the target runs an executable that is in there. */
static char *find_executable(const char *tree, const Target *target)
{
    g_autofree char *file = path_resolve_from(target->file ? target->file : target->words[0],
                                              settings_text(target->settings, KEY_folder, NULL));
    return is_elf(file) ? path_in_tree(tree, file) : NULL;
}

static gboolean is_build_state(void *path, void *value G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    static FixedRegex names = {
        .pattern =
            "\\A(?:[^/]+/"
            "){0,2}(?:CMakeCache\\.txt|config\\.status|build\\.ninja|\\.rustc_info\\.json)\\z"};
    return regex_matches(&names, slice_of(path), NULL);
}

/* pip notes where a package came from. One that is not editable is a copy of that code. */
static gboolean is_installed_from(void *path, void *value G_GNUC_UNUSED, void *tree)
{
    if (!g_str_has_suffix(path, ".dist-info/direct_url.json"))
        return false;
    g_autofree char *whole = g_build_filename(tree, path, NULL);
    json_auto_t *origin = json_load_file(whole, 0, NULL);
    const json_t *source = json_object_get(origin, "dir_info");
    const char *address = json_string_value(json_object_get(origin, "url"));
    g_autofree char *folder = source && address ? g_filename_from_uri(address, NULL, NULL) : NULL;
    return folder && path_is_within(folder, tree) &&
           !json_is_true(json_object_get(source, "editable"));
}

/* What was built from the work tree has its code, whichever revision it is copied to. */
static bool check_copies(Overlay *copies, const char *tree, const GPtrArray *files, GError **error)
{
    g_autofree char *built = g_strdup(g_hash_table_find(copies, is_build_state, NULL));
    g_autofree char *recipe = build_recipe(files);
    if (!built && !*recipe)
        built = g_strdup(g_hash_table_find(copies, is_installed_from, (void *)tree));
    for (size_t i = 0; !built && i < files->len; i++) {
        g_autofree char *path = find_executable(tree, files->pdata[i]);
        g_autofree char *whole = path ? g_build_filename(tree, path, NULL) : NULL;
        if (path && g_hash_table_contains(copies, path) &&
            !g_file_test(whole, G_FILE_TEST_IS_SYMLINK))
            built = g_steal_pointer(&path);
    }
    return !built ||
           error_set(error,
                     "copy includes %s, which is built from the work tree, so every revision would "
                     "run the same code; leave it out, and give --build COMMAND",
                     built);
}

static bool add_new_scripts(Overlay *copies, const char *tree, const GPtrArray *files,
                            GError **error)
{
    g_auto(GStrv) listed =
        git_ask_list(tree, NAMES("ls-files", "-z", "--others", "--exclude-standard"), error);
    g_autoptr(GHashTable) untracked = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **path = listed; listed && *path; path++)
        g_hash_table_add(untracked, *path);
    for (size_t i = 0; i < files->len; i++) {
        const char *file = ((const Target *)files->pdata[i])->file;
        g_autofree char *path = file ? path_in_tree(tree, file) : NULL;
        if (path && g_hash_table_contains(untracked, path) && !is_elf(file))
            g_hash_table_add(copies, g_steal_pointer(&path));
    }
    return listed != NULL;
}

Overlay *copies_list(const char *tree, const GPtrArray *files, bool takes_new_scripts,
                     GError **error)
{
    g_autoptr(Overlay) copies = overlay_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < files->len; i++)
        if (!add_copies(copies, tree, files->pdata[i], seen, error))
            return NULL;
    add_virtualenvs(copies, tree);
    return check_copies(copies, tree, files, error) &&
                   (!takes_new_scripts || add_new_scripts(copies, tree, files, error))
               ? g_steal_pointer(&copies)
               : NULL;
}

/* Folders of installed packages, and the files that say which those are. */
static struct {
    FixedRegex folder;   /* at the start of a copied file's path */
    bool has_workspaces; /* so its lock file may be in any folder above, and not only beside it */
    const char *locks[8];
} package_folders[] = {
    {{.pattern = "\\A(?:[^/]+/)*?vendor(?=/)"},
     false,
     {"composer.lock", "go.sum", "Gemfile.lock", "Cargo.lock"}},
    {{.pattern = "\\A(?:[^/]+/)*?node_modules(?=/)"},
     true,
     {"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
      "bun.lockb"}},
    {{.pattern = "\\A.+(?=/" VIRTUALENV_FILE "\\z)"},
     false,
     {"uv.lock", "poetry.lock", "Pipfile.lock", "pdm.lock", "requirements.txt"}},
};

static void add_locks(size_t kind, const char *folder, GHashTable *locks)
{
    for (size_t length = strlen(folder); length-- > 0;) {
        if (length > 0 && folder[length - 1] != '/')
            continue;
        for (const char *const *name = package_folders[kind].locks; *name; name++)
            g_hash_table_insert(locks, g_strdup_printf("%.*s%s", (int)length, folder, *name),
                                g_strdup(folder));
        if (!package_folders[kind].has_workspaces)
            return;
    }
}

GHashTable *copies_list_locks(Overlay *copies)
{
    GHashTable *locks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, copies);
    for (void *path; g_hash_table_iter_next(&iterator, &path, NULL);) {
        for (size_t kind = 0; kind < G_N_ELEMENTS(package_folders); kind++) {
            RegexMatch match;
            char *folder = regex_matches(&package_folders[kind].folder, slice_of(path), &match)
                               ? slice_copy(match.groups[0])
                               : NULL;
            if (folder && g_hash_table_add(seen, folder))
                add_locks(kind, folder, locks);
        }
    }
    return locks;
}

char *copies_check_locks(GHashTable *locks, CheckoutPaths checkout)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, locks);
    for (void *lock, *folder; g_hash_table_iter_next(&iterator, &lock, &folder);)
        if (tree_file_differs(checkout, lock))
            return g_strdup_printf(
                "its %s is not the work tree's, so the copied %s has other packages than it asks "
                "for; install them with --build in place of that copy, or add --copy %s to give "
                "every revision the same packages",
                (const char *)lock, (const char *)folder, (const char *)lock);
    return NULL;
}

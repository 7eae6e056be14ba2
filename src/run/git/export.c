#include "run/git/export.h"

#include "base/text.h"
#include "model/table/table.h"
#include "run/git/folder_tree.h"
#include "run/git/git.h"

#define SUBMODULE_MODE "160000 commit "

#define SHA256_CONFIG "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256"

enum { SHA256_DIGITS = 64 };

typedef struct {
    const char *tree; /* where the user has its files, if at all */
    const char *git_folder;
    const char *commit;
    const char *folder;
} Export;

static bool write_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".git", name, NULL);
    g_autofree char *lines = g_strconcat(text, *text ? "\n" : "", NULL);
    return g_file_set_contents_full(path, lines, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static char *find_common_folder(const char *git_folder)
{
    g_autofree char *path = g_build_filename(git_folder, "commondir", NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL)
               ? g_canonicalize_filename(g_strchomp(text), git_folder)
               : g_strdup(git_folder);
}

/* Builds ask git for the version. They get a repository of their own, which borrows the user's
 * objects. */
static bool write_repository(const Export *export, const char *common, GError **error)
{
    const char *folder = export->folder;
    g_autofree char *objects = g_build_filename(common, "objects", NULL);
    if (!folder_make_within(folder, ".git/objects/info", error) ||
        !folder_make_within(folder, ".git/refs", error) ||
        !write_file(folder, "objects/info/alternates", objects, error) ||
        !write_file(folder, "HEAD", export->commit, error) ||
        (strlen(export->commit) == SHA256_DIGITS &&
         !write_file(folder, "config", SHA256_CONFIG, error)))
        return false;
    g_autofree char *shallow_path = g_build_filename(common, "shallow", NULL);
    g_autofree char *shallow = NULL;
    if (g_file_get_contents(shallow_path, &shallow, NULL, NULL) &&
        !write_file(folder, "shallow", g_strchomp(shallow), error))
        return false;
    g_autofree char *tags =
        git_ask(folder,
                NAMES("--git-dir", export->git_folder, "--work-tree=.", "for-each-ref",
                      "--format=%(objectname) %(refname)", "refs/tags"),
                error);
    return tags && write_file(folder, "packed-refs", tags, error);
}

/* The settings would make git write to the repository, or trust what it knows of the user's files.
 */
static bool write_files(const Export *export, GError **error)
{
    g_autofree char *index = g_build_filename(export->folder, ".git", "index", NULL);
    g_auto(GStrv) output = git_ask_with_index(
        export->folder, index,
        NAMES("--git-dir", export->git_folder, "--work-tree=.", "-c", "core.splitIndex=false", "-c",
              "core.fsmonitor=false", "-c", "core.ignoreStat=false", "-c",
              "core.hooksPath=/dev/null", "read-tree", "--no-recurse-submodules", "--reset", "-u",
              export->commit),
        error);
    return output != NULL;
}

static char *find_git_folder(const char *tree, GError **error)
{
    g_autofree char *usual = g_build_filename(tree, ".git", NULL);
    return g_file_test(usual, G_FILE_TEST_IS_DIR)
               ? g_steal_pointer(&usual)
               : git_ask(tree, NAMES("rev-parse", "--absolute-git-dir"), error);
}

/* A submodule that the work tree no longer has is still kept under its name. NULL if it was never
 * fetched. */
static char *find_submodule(const Export *outer, const char *common, const char *path)
{
    g_autofree char *tree = g_build_filename(outer->tree, path, NULL);
    g_autofree char *marker = g_build_filename(tree, ".git", NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
        return find_git_folder(tree, NULL);
    g_auto(GStrv) keys = git_ask_list(outer->folder,
                                      NAMES("config", "-z", "-f", ".gitmodules", "--name-only",
                                            "--fixed-value", "--get-regexp", "\\.path$", path),
                                      NULL);
    Slice key = slice_of(keys && *keys ? *keys : "");
    if (!slice_take_prefix(&key, "submodule.") || slice_contains(key, ".."))
        return NULL;
    g_autofree char *kept =
        g_strdup_printf("%s/modules/%.*s", common, (int)(key.length - strlen(".path")), key.start);
    return g_file_test(kept, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&kept) : NULL;
}

static bool export_all(const Export *export, GError **error);

static bool export_submodule(const Export *outer, const char *common, const char *path,
                             const char *commit, GError **error)
{
    g_autofree char *git_folder = find_submodule(outer, common, path);
    g_autofree char *tree = g_build_filename(outer->tree, path, NULL);
    g_autofree char *folder = g_build_filename(outer->folder, path, NULL);
    if (!git_folder)
        return true;
    if (!folder_make_within(outer->folder, path, error))
        return false;
    if (export_all(&(Export){tree, git_folder, commit, folder}, error))
        return true;
    g_prefix_error(error,
                   "the submodule %s may lack a commit, which git fetch in it would bring: ", path);
    return false;
}

/* From the path of each submodule to its commit. */
static GHashTable *list_submodules(const Export *export, GError **error)
{
    g_auto(GStrv) entries = git_ask_list(export->folder,
                                         NAMES("--git-dir", export->git_folder, "--work-tree=.",
                                               "ls-tree", "-r", "-d", "-z", export->commit),
                                         error);
    GHashTable *submodules =
        entries ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) : NULL;
    for (char **entry = entries; entries && *entry; entry++) {
        Slice rest = slice_of(*entry);
        if (!slice_take_prefix(&rest, SUBMODULE_MODE))
            continue;
        char *commit = slice_copy(slice_take_until(&rest, '\t'));
        g_hash_table_insert(submodules, slice_copy(rest), commit);
    }
    return submodules;
}

static bool export_all(const Export *export, GError **error)
{
    g_autofree char *common = find_common_folder(export->git_folder);
    g_autoptr(GHashTable) submodules =
        write_repository(export, common, error) ? list_submodules(export, error) : NULL;
    if (!submodules)
        return false;
    /* Git leaves the files of a submodule that is gone. */
    g_autofree char *list = g_build_filename(export->folder, ".git", "benchcli-submodules", NULL);
    g_autoptr(GHashTable) earlier = name_file_read(list, false);
    g_autoptr(GList) gone = earlier ? g_hash_table_get_keys(earlier) : NULL;
    for (const GList *path = gone; path; path = path->next)
        if (!g_hash_table_contains(submodules, path->data))
            folder_remove_within(export->folder, path->data);
    if (!write_files(export, error) || ((gone || g_hash_table_size(submodules) > 0) &&
                                        !name_file_write(list, submodules, false, error)))
        return false;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, submodules);
    for (void *path, *commit; g_hash_table_iter_next(&iterator, &path, &commit);)
        if (!export_submodule(export, common, path, commit, error))
            return false;
    return true;
}

bool git_export(const char *tree, const char *commit, const char *folder, GError **error)
{
    g_autofree char *git_folder = find_git_folder(tree, error);
    return git_folder && export_all(&(Export){tree, git_folder, commit, folder}, error);
}

#include "run/git/renames.h"

#include "model/table/table.h"
#include "run/git/git.h"

#include <unistd.h>

/* With the revision's index and the user's files, git sees the change as it would before a commit.
 */
GHashTable *renames_find(const char *tree, const char *checkout, const GPtrArray *paths)
{
    GHashTable *renames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *git_folder = g_build_filename(checkout, ".git", NULL);
    g_autofree char *index = g_build_filename(git_folder, "renames", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "--git-dir", git_folder, "--work-tree=.", "add",
                            "--intent-to-add", "--ignore-errors", "--", NULL);
    for (size_t i = 0; i < paths->len; i++)
        g_strv_builder_add(builder, paths->pdata[i]);
    g_auto(GStrv) add = g_strv_builder_end(builder);
    if (paths->len == 0)
        return renames;
    g_strfreev(
        git_ask_with_index(tree, index, NAMES("--git-dir", git_folder, "read-tree", "HEAD"), NULL));
    g_strfreev(git_ask_with_index(tree, index, (const char *const *)add, NULL));
    g_auto(GStrv) entries =
        git_ask_with_index(tree, index,
                           NAMES("--git-dir", git_folder, "--work-tree=.", "diff", "--find-renames",
                                 "-l0", "--diff-filter=R", "--name-status", "-z"),
                           NULL);
    unlink(index);
    for (char **entry = entries; entries && entry[0] && entry[1] && entry[2]; entry += 3)
        g_hash_table_insert(renames, g_strdup(entry[2]), g_strdup(entry[1]));
    return renames;
}

#include "run/revision/project.h"

#include "base/text.h"
#include "model/table/table.h"
#include "run/git/git.h"
#include "run/plan/provenance.h"
#include "run/revision/build.h"
#include "run/revision/copies.h"

#include <stdlib.h>

char *project_find_tree(GError **error)
{
    /* A hook has these set, and they would lead every git command to the user's own index. */
    for (const char *const *name =
             NAMES("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX");
         *name; name++)
        g_unsetenv(*name);
    g_autofree char *working = realpath(".", NULL);
    g_autofree char *tree = working ? provenance_work_tree(working) : NULL;
    if (!tree)
        error_set(error, "this is not a git work tree; change to the project's folder");
    g_autofree char *answer = tree ? git_ask(tree, NAMES("rev-parse", "--git-dir"), error) : NULL;
    return answer ? g_steal_pointer(&tree) : NULL;
}

static char *find_typed_tree(const char *tree)
{
    g_autofree char *folder = g_get_current_dir();
    while (!path_is_same_file(folder, tree) && strcmp(folder, "/") != 0)
        text_replace(&folder, g_path_get_dirname(folder));
    return g_strdup(strcmp(folder, "/") != 0 ? folder : tree);
}

Project *project_open(const char *tree, TargetWords words, bool copies_new_scripts, GError **error)
{
    g_autoptr(Project) project = g_new(Project, 1);
    *project = (Project){
        g_strdup(tree),
        find_typed_tree(tree),
        realpath(".", NULL),
        g_get_environ(),
        words,
        .files = targets_list_files(words.operands, words.trailing, words.options, error)};
    if (!project->files ||
        !(project->copies = copies_list(tree, project->files, copies_new_scripts, error)))
        return NULL;
    project->locks = copies_list_locks(project->copies);
    project->recipe = build_recipe(project->files);
    project->checkouts = checkouts_open(project->tree, project->recipe,
                                        settings_flag(words.options, KEY_fresh), error);
    return project->checkouts ? g_steal_pointer(&project) : NULL;
}

void project_free(Project *project)
{
    if (!project)
        return;
    checkouts_free(project->checkouts);
    g_free(project->tree);
    g_free(project->typed_tree);
    g_free(project->working_folder);
    g_strfreev(project->environment);
    g_free(project->recipe);
    g_clear_pointer(&project->files, g_ptr_array_unref);
    g_clear_pointer(&project->copies, g_hash_table_unref);
    g_clear_pointer(&project->locks, g_hash_table_unref);
    g_free(project);
}

CheckoutPaths project_paths(const Project *project, CheckoutId id)
{
    return (CheckoutPaths){project->tree, project->checkouts->folders[id]};
}

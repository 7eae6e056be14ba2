#include "run/revision/project.h"

#include "base/text.h"
#include "model/table/table.h"
#include "run/git/git.h"
#include "run/plan/provenance.h"
#include "run/revision/copies.h"
#include "run/revision/former_targets.h"
#include "run/revision/make_ready.h"
#include "store/suite/suite.h"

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

static char *move(const Project *project, CheckoutId id, const char *text)
{
    g_autofree char *real =
        checkout_paths_move((CheckoutPaths){project->typed_tree, project->tree}, text);
    return checkout_paths_move(project_paths(project, id), real);
}

/* The work tree's own folders stay on PATH, for the tools of a build that git ignores. */
void project_enter(const Project *project, CheckoutId id)
{
    for (char **variable = project->environment; *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        if (!(strstr(*variable + strlen(name), project->tree) ||
              strstr(*variable + strlen(name), project->typed_tree)) ||
            g_str_has_prefix(name, "XDG_") || g_str_has_suffix(name, "HOME") ||
            strcmp(name, "TMPDIR") == 0)
            continue;
        g_auto(GStrv) parts = g_strsplit(*variable + strlen(name) + 1, ":", -1);
        for (char **part = parts; *part; part++) {
            g_autofree char *moved = move(project, id, *part);
            bool keeps_both = strcmp(name, "PATH") == 0 && strcmp(moved, *part) != 0;
            text_replace(part, g_strjoin(":", moved, keeps_both ? *part : NULL, NULL));
        }
        g_autofree char *joined = g_strjoinv(":", parts);
        g_setenv(name, joined, TRUE);
    }
}

/* Every revision reads the work tree's input, as it is part of the benchmark. */
static void move_setting(const Project *project, CheckoutId checkout, const Setting *setting,
                         Settings *moved)
{
    bool stays =
        setting->key == KEY_profiles || setting->key == KEY_stdin || setting->key == KEY_valgrind;
    g_autofree char *whole = setting->key == KEY_counters_from
                                 ? g_canonicalize_filename(setting->value, project->working_folder)
                                 : g_strdup(setting->value);
    g_autofree char *value = stays ? g_strdup(whole) : move(project, checkout, whole);
    settings_add(moved, setting->key, value, setting->origin);
}

static Target *move_target(const Project *project, const Target *original, Revision revision)
{
    Target *target = target_copy(original);
    CheckoutId checkout = revision.checkout;
    target->checkout = project_paths(project, checkout);
    if (target->file)
        text_replace(&target->file, move(project, checkout, target->file));
    for (char **word = target->words; *word; word++)
        text_replace(word, move(project, checkout, *word));
    g_ptr_array_unref(target->settings);
    target->settings = settings_new();
    g_autofree char *working = move(project, checkout, project->working_folder);
    if (!settings_find(original->settings, KEY_folder))
        settings_add(target->settings, KEY_folder, working, "the working folder");
    for (size_t i = 0; i < original->settings->len; i++)
        move_setting(project, checkout, original->settings->pdata[i], target->settings);
    settings_add(target->settings, KEY_revision, revision.commit->revision, "");
    return target;
}

static void move_targets(const Project *project, const GPtrArray *files, Revision revision,
                         GPtrArray *moved)
{
    for (size_t i = 0; files && i < files->len; i++)
        g_ptr_array_add(moved, move_target(project, files->pdata[i], revision));
}

/* What the same words would name in the revision itself. */
static void list_own_targets(const Project *project, Revision revision, GPtrArray *own)
{
    TargetWords words = project->words;
    const char *const usual[] = {SUITE_USUAL_NAME, NULL};
    const char *const *operand =
        *words.operands || *words.trailing ? (const char *const *)words.operands : usual;
    for (; *operand; operand++) {
        g_autofree char *plain = g_canonicalize_filename(*operand, project->working_folder);
        g_autofree char *whole = path_resolve_folder(plain);
        g_autofree char *path = move(project, revision.checkout, whole);
        g_autoptr(GError) unlisted = NULL;
        g_autoptr(GPtrArray) files =
            g_file_test(path, G_FILE_TEST_EXISTS)
                ? targets_list_files((char *[]){path, NULL}, words.trailing, words.options,
                                     &unlisted)
                : NULL;
        move_targets(project, files, revision, own);
    }
}

bool project_prepare(const Project *project, Revision revision, const BuildWatch *watch,
                     PreparedRevision *prepared, GError **error)
{
    *prepared = (PreparedRevision){g_ptr_array_new_with_free_func(target_free),
                                   g_ptr_array_new_with_free_func(target_free),
                                   g_ptr_array_new_with_free_func(g_free)};
    move_targets(project, project->files, revision, prepared->targets);
    project_enter(project, revision.checkout);
    if (!revision_make_ready(project, revision, watch, prepared, error))
        return false;
    g_autoptr(GPtrArray) files = g_steal_pointer(&prepared->targets);
    list_own_targets(project, revision, prepared->removed);
    former_targets_pair(files, prepared->removed, project_paths(project, revision.checkout));
    return (prepared->targets = targets_expand(files, error)) != NULL;
}

void prepared_revision_clear(PreparedRevision *prepared)
{
    g_clear_pointer(&prepared->targets, g_ptr_array_unref);
    g_clear_pointer(&prepared->removed, g_ptr_array_unref);
    g_clear_pointer(&prepared->failures, g_ptr_array_unref);
}

#include "run/revision/project.h"

#include "base/regex.h"
#include "base/text.h"
#include "model/table.h"
#include "run/git/folder_tree.h"
#include "run/git/git.h"
#include "run/plan/provenance.h"
#include "run/process/executable.h"
#include "run/process/work_tree.h"

#include <elf.h>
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

/* From the top of the tree. NULL for a path outside it. */
static char *path_in_tree(const char *tree, const char *path)
{
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    g_autofree char *whole = path_resolve_folder(plain);
    return path_is_within(whole, tree) && whole[strlen(tree)] ? g_strdup(whole + strlen(tree) + 1)
                                                              : NULL;
}

static bool add_copies(Project *project, const Target *target, GHashTable *seen, GError **error)
{
    size_t position = 0;
    for (const Setting *setting;
         (setting = settings_next(target->settings, KEY_copy, &position));) {
        if (!g_hash_table_add(seen, setting->value))
            continue;
        g_autofree char *path = path_in_tree(project->tree, setting->value);
        if (!path || !g_file_test(setting->value, G_FILE_TEST_EXISTS))
            return setting_reject(setting, error, "is not a file or folder within the work tree");
        overlay_add_path(project->copies, project->tree, path);
    }
    return true;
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

/* What was built from the work tree has its code, whichever revision it is copied to. */
static bool check_copies(const Project *project, GError **error)
{
    g_autofree char *built = g_strdup(g_hash_table_find(project->copies, is_build_state, NULL));
    for (size_t i = 0; !built && i < project->files->len; i++) {
        g_autofree char *path = find_executable(project->tree, project->files->pdata[i]);
        g_autofree char *whole = path ? g_build_filename(project->tree, path, NULL) : NULL;
        if (path && g_hash_table_contains(project->copies, path) &&
            !g_file_test(whole, G_FILE_TEST_IS_SYMLINK))
            built = g_steal_pointer(&path);
    }
    return !built ||
           error_set(error,
                     "copy includes %s, which is built from the work tree, so every revision would "
                     "run the same code; leave it out, and give --build COMMAND",
                     built);
}

static bool add_new_scripts(Project *project, GError **error)
{
    g_auto(GStrv) listed = git_ask_list(
        project->tree, NAMES("ls-files", "-z", "--others", "--exclude-standard"), error);
    g_autoptr(GHashTable) untracked = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **path = listed; listed && *path; path++)
        g_hash_table_add(untracked, *path);
    for (size_t i = 0; i < project->files->len; i++) {
        const char *file = ((const Target *)project->files->pdata[i])->file;
        g_autofree char *path = file ? path_in_tree(project->tree, file) : NULL;
        if (path && g_hash_table_contains(untracked, path) && !is_elf(file))
            g_hash_table_add(project->copies, g_steal_pointer(&path));
    }
    return listed != NULL;
}

/* The work tree's own folders stay on PATH, for tools that git ignores. */
static void move_environment(const Project *project)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        const char *value = g_getenv(*name);
        if (!value || !strstr(value, project->tree) || g_str_has_prefix(*name, "XDG_") ||
            g_str_has_suffix(*name, "HOME") || strcmp(*name, "TMPDIR") == 0)
            continue;
        g_auto(GStrv) parts = g_strsplit(value, ":", -1);
        for (char **part = parts; *part; part++) {
            g_autofree char *moved =
                work_tree_move_paths(project->tree, project->checkout->folder, *part);
            bool keeps_both = strcmp(*name, "PATH") == 0 && strcmp(moved, *part) != 0;
            text_replace(part, g_strjoin(":", moved, keeps_both ? *part : NULL, NULL));
        }
        g_autofree char *joined = g_strjoinv(":", parts);
        g_setenv(*name, joined, TRUE);
    }
}

Project *project_open(const char *tree, GPtrArray *files, bool copies_new_scripts, bool is_fresh,
                      GError **error)
{
    g_autoptr(Project) project = g_new(Project, 1);
    *project = (Project){g_strdup(tree), realpath(".", NULL), files,
                         overlay_new(),  build_recipe(files), NULL};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < files->len; i++)
        if (!add_copies(project, files->pdata[i], seen, error))
            return NULL;
    if (!check_copies(project, error) || (copies_new_scripts && !add_new_scripts(project, error)) ||
        !(project->checkout = checkout_open(project->tree, project->recipe, is_fresh, error)))
        return NULL;
    move_environment(project);
    return g_steal_pointer(&project);
}

void project_free(Project *project)
{
    if (!project)
        return;
    checkout_free(project->checkout);
    g_free(project->tree);
    g_free(project->working_folder);
    g_free(project->recipe);
    g_ptr_array_unref(project->files);
    g_hash_table_unref(project->copies);
    g_free(project);
}

static char *move(const Project *project, const char *text)
{
    return work_tree_move_paths(project->tree, project->checkout->folder, text);
}

/* Every revision reads the work tree's input, as it is part of the benchmark. */
static void move_setting(const Project *project, const Setting *setting, Settings *moved)
{
    bool is_path = setting->key == KEY_counters_from || setting->key == KEY_work_tree;
    bool stays =
        setting->key == KEY_profiles || setting->key == KEY_stdin || setting->key == KEY_valgrind;
    g_autofree char *whole = is_path
                                 ? g_canonicalize_filename(setting->value, project->working_folder)
                                 : g_strdup(setting->value);
    g_autofree char *value = stays ? g_strdup(whole) : move(project, whole);
    settings_add(moved, setting->key, value, setting->origin);
}

static Target *move_target(const Project *project, const Target *original, const Commit *commit)
{
    Target *target = target_copy(original);
    target->original_tree = project->tree;
    if (target->file)
        text_replace(&target->file, move(project, target->file));
    for (char **word = target->words; *word; word++)
        text_replace(word, move(project, *word));
    g_ptr_array_unref(target->settings);
    target->settings = settings_new();
    g_autofree char *working = move(project, project->working_folder);
    if (!settings_find(original->settings, KEY_folder))
        settings_add(target->settings, KEY_folder, working, "the working folder");
    for (size_t i = 0; i < original->settings->len; i++)
        move_setting(project, original->settings->pdata[i], target->settings);
    settings_add(target->settings, KEY_revision, commit->revision, "");
    return target;
}

/* One that this revision does not build would otherwise stay, with the code of another. */
static GPtrArray *list_executables(const Project *project, const GPtrArray *targets)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; *project->recipe && i < targets->len; i++) {
        char *path = find_executable(project->checkout->folder, targets->pdata[i]);
        if (path)
            g_ptr_array_add(paths, path);
    }
    return paths;
}

static bool all_exist(const char *folder, const GPtrArray *paths)
{
    for (size_t i = 0; i < paths->len; i++) {
        g_autofree char *whole = g_build_filename(folder, paths->pdata[i], NULL);
        if (!g_file_test(whole, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

static bool make_folders(const Project *project, const GPtrArray *targets, GError **error)
{
    for (size_t i = 0; i < targets->len; i++) {
        const char *folder = build_folder(targets->pdata[i]);
        const char *top = project->checkout->folder;
        if (path_is_within(folder, top) && !g_file_test(folder, G_FILE_TEST_EXISTS) &&
            !folder_make_within(top, folder + strlen(top) + 1, error))
            return false;
    }
    return true;
}

static void add_to_overlay(void *path, void *value G_GNUC_UNUSED, void *overlay)
{
    g_hash_table_add(overlay, g_strdup(path));
}

GPtrArray *project_prepare(Project *project, const Commit *commit, Overlay *changes,
                           const BuildWatch *watch, GPtrArray *failures, GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(target_free);
    for (size_t i = 0; i < project->files->len; i++)
        g_ptr_array_add(targets, move_target(project, project->files->pdata[i], commit));
    g_autoptr(Overlay) overlay = overlay_new();
    g_hash_table_foreach(project->copies, add_to_overlay, overlay);
    if (changes)
        g_hash_table_foreach(changes, add_to_overlay, overlay);
    g_autoptr(GPtrArray) executables = list_executables(project, targets);
    /* What another revision has built may be why a build fails, so it gets a second try from
     * nothing. */
    do {
        g_ptr_array_set_size(failures, 0);
        if (!checkout_switch(project->checkout,
                             &(CheckoutContents){commit->id, overlay, executables,
                                                 build_is_by_package_manager(targets)},
                             error) ||
            !make_folders(project, targets, error) ||
            !build_targets(targets, watch, failures, error))
            return NULL;
    } while (project->checkout->has_older_files &&
             (failures->len > 0 || !all_exist(project->checkout->folder, executables)));
    return checkout_note_built(project->checkout, error) ? targets_expand(targets, error) : NULL;
}

char *project_restore_paths(const Project *project, const char *text)
{
    GString *restored = g_string_new(text);
    g_string_replace(restored, project->checkout->folder, project->tree, 0);
    return g_string_free(restored, FALSE);
}

void project_restore_profile(const Project *project, Profile *profile)
{
    for (StringId id = 0; id < string_pool_count(profile->strings); id++) {
        if (!strstr(profile_text(profile, id), project->checkout->folder))
            continue;
        g_autofree char *text = project_restore_paths(project, profile_text(profile, id));
        string_pool_rename(profile->strings, id, text);
    }
    text_replace(&profile->command, project_restore_paths(project, profile->command));
}

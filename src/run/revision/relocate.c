#include "run/revision/relocate.h"

#include "base/text.h"

char *relocate_text(const Project *project, CheckoutId id, const char *text)
{
    g_autofree char *real =
        checkout_paths_move((CheckoutPaths){project->typed_tree, project->tree}, text);
    return checkout_paths_move(project_paths(project, id), real);
}

/* The work tree's own folders stay on PATH, for the tools of a build that git ignores. */
void relocate_environment(const Project *project, CheckoutId id)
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
            g_autofree char *moved = relocate_text(project, id, *part);
            bool keeps_both = strcmp(name, "PATH") == 0 && strcmp(moved, *part) != 0;
            text_replace(part, g_strjoin(":", moved, keeps_both ? *part : NULL, NULL));
        }
        g_autofree char *joined = g_strjoinv(":", parts);
        g_setenv(name, joined, TRUE);
    }
}

/* Every revision reads the work tree's input, as it is part of the benchmark. */
static void relocate_setting(const Project *project, CheckoutId checkout, const Setting *setting,
                             Settings *moved)
{
    bool stays =
        setting->key == KEY_profiles || setting->key == KEY_stdin || setting->key == KEY_valgrind;
    g_autofree char *whole = setting->key == KEY_counters_from
                                 ? g_canonicalize_filename(setting->value, project->working_folder)
                                 : g_strdup(setting->value);
    g_autofree char *value = stays ? g_strdup(whole) : relocate_text(project, checkout, whole);
    settings_add(moved, setting->key, value, setting->origin);
}

static Target *relocate_target(const Project *project, const Target *original, Revision revision)
{
    Target *target = target_copy(original);
    CheckoutId checkout = revision.checkout;
    target->checkout = project_paths(project, checkout);
    if (target->file)
        text_replace(&target->file, relocate_text(project, checkout, target->file));
    for (char **word = target->words; *word; word++)
        text_replace(word, relocate_text(project, checkout, *word));
    g_ptr_array_unref(target->settings);
    target->settings = settings_new();
    g_autofree char *working = relocate_text(project, checkout, project->working_folder);
    if (!settings_find(original->settings, KEY_folder))
        settings_add(target->settings, KEY_folder, working, "the working folder");
    for (size_t i = 0; i < original->settings->len; i++)
        relocate_setting(project, checkout, original->settings->pdata[i], target->settings);
    settings_add(target->settings, KEY_revision, revision.commit->revision, "");
    return target;
}

void relocate_targets(const Project *project, const GPtrArray *files, Revision revision,
                      GPtrArray *moved)
{
    for (size_t i = 0; files && i < files->len; i++)
        g_ptr_array_add(moved, relocate_target(project, files->pdata[i], revision));
}

/* What the finders of PHP, Python and JavaScript share. */
#include "workflow/init/finders.h"

#include "run/plan/definition_only_script.h"
#include "run/plan/language.h"
#include "run/plan/targets.h"

static const Framework *find_framework(const ScriptKind *kind, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    const Framework *framework = framework_find(whole, (char *[]){NULL});
    return framework == kind->frameworks[0] || framework == kind->frameworks[1] ? framework : NULL;
}

/* A section that names a folder also has the benchmarks that are added later. */
static bool folder_has_only(const ScriptKind *kind, const Framework *framework, char *folder)
{
    if (!framework->searches || strcmp(folder, ".") == 0)
        return false;
    g_autoptr(Settings) options = settings_new();
    g_autoptr(GPtrArray) targets =
        targets_list_files((char *[]){folder, NULL}, (char *[]){NULL}, options, NULL);
    for (size_t i = 0; targets && i < targets->len; i++)
        if (find_framework(kind, ((const Target *)targets->pdata[i])->file) != framework)
            return false;
    return targets != NULL;
}

static void propose(Survey *survey, const ScriptKind *kind, const char *path,
                    const Framework *framework)
{
    g_autofree char *name = g_path_get_basename(path);
    if (*name != '.')
        name[strcspn(name, ".")] = '\0';
    Settings *settings =
        survey_propose(survey, name, framework ? framework->name : NULL, kind->toolchain);
    proposal_set(settings, KEY_script, "%s", path);
    kind->complete(survey, settings, path, framework);
}

static gboolean is_above(const void *folder, const void *path)
{
    return path_is_within(path, folder);
}

/* So that a folder comes before those in it. */
static int compare_lengths(const void *left, const void *right)
{
    const char *paths[] = {*(char *const *)left, *(char *const *)right};
    const char *ends[] = {strrchr(paths[0], '/'), strrchr(paths[1], '/')};
    return (int)((ends[0] ? ends[0] - paths[0] : 0) - (ends[1] ? ends[1] - paths[1] : 0));
}

static bool propose_frameworks(Survey *survey, const ScriptKind *kind, GPtrArray *paths)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_sort(paths, compare_lengths);
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const Framework *framework = g_ptr_array_find_with_equal_func(taken, path, is_above, NULL)
                                         ? NULL
                                         : find_framework(kind, path);
        if (!framework)
            continue;
        g_autofree char *folder = g_path_get_dirname(path);
        const char *target = folder_has_only(kind, framework, folder) ? folder : path;
        propose(survey, kind, target, framework);
        g_ptr_array_add(taken, g_strdup(target));
    }
    return taken->len > 0;
}

static bool is_plain_benchmark(const char *path)
{
    static FixedRegex helper = {
        .pattern = "(?i)(?:\\A|/)(?:_[^/]*|bootstrap|common|conftest|helpers?|setup|utils?|"
                   "[^/]*\\.config)\\.\\w+\\z"};
    return language_of_script(path) && path_speaks_of_benchmarks(path) &&
           !regex_matches(&helper, slice_of(path), NULL) && !script_only_defines(path);
}

void scripts_propose(Survey *survey, const ScriptKind *kind)
{
    g_autoptr(GPtrArray) paths = survey_list(survey, kind->extension);
    if (propose_frameworks(survey, kind, paths))
        return;
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!is_plain_benchmark(path))
            continue;
        if (kind->clock_harness && file_matches(path, kind->clock_harness))
            texts_add(survey->notes,
                      "%s is left out, since its harness runs for a time, and not for "
                      "a fixed number of iterations.",
                      path);
        else
            propose(survey, kind, path, NULL);
    }
}

bool scripts_copy_packages(Survey *survey, Settings *settings, const char *folder, bool has_lock,
                           const char *install)
{
    if (has_lock || !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return false;
    proposal_set(settings, KEY_copy, "%s", folder);
    texts_add(survey->setup, "%s", install);
    return true;
}

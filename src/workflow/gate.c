#include "workflow/gate.h"

#include "base/secrets.h"
#include "base/text.h"
#include "run/plan/targets.h"
#include "store/row_formats.h"
#include "store/suite/suite.h"
#include "workflow/history_commits.h"

Gate *gate_new(const Settings *settings, GError **error)
{
    g_autoptr(Gate) gate = g_new(Gate, 1);
    *gate = (Gate){settings, limits_new(), former_names_new(), NULL, NULL, NULL};
    const Setting *filter = settings_find(settings, KEY_filter);
    if (filter && !(gate->filter = regex_new(filter->value, error))) {
        setting_blame(filter, error);
        return NULL;
    }
    return limits_add(gate->limits, NULL, settings, error) ? g_steal_pointer(&gate) : NULL;
}

/* The nightly job keeps its results in a folder beside the suite. */
static char *find_suite(const Settings *settings, const char *results)
{
    const char *named = settings_text(settings, KEY_suite, NULL);
    if (named || g_file_test(SUITE_USUAL_NAME, G_FILE_TEST_EXISTS))
        return g_strdup(named ? named : SUITE_USUAL_NAME);
    g_autofree char *folder = g_path_get_dirname(results);
    for (const char *const *place = NAMES("", ".."); *place; place++) {
        g_autofree char *path = g_build_filename(folder, *place, SUITE_USUAL_NAME, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

Gate *gate_new_with_suite(const Settings *settings, const char *results, GError **error)
{
    g_autoptr(Gate) gate = gate_new(settings, error);
    g_autofree char *path = find_suite(settings, results);
    if (gate)
        gate->commits = history_commits_new(results);
    if (!gate || !path)
        return g_steal_pointer(&gate);
    g_autoptr(GPtrArray) entries = suite_load(path, error);
    for (size_t i = 0; entries && i < entries->len; i++) {
        const SuiteEntry *entry = entries->pdata[i];
        g_autofree char *printable = text_printable(slice_of(entry->name));
        g_autofree char *name = secrets_mask(printable);
        if (!limits_add(gate->limits, name, entry->settings, error))
            return NULL;
        former_names_add(gate->former_names, name, entry->settings);
        if (settings_find(entry->settings, KEY_limit))
            text_replace(&gate->suite, g_strdup(path));
    }
    return entries ? g_steal_pointer(&gate) : NULL;
}

bool gate_add_targets(const Gate *gate, const GPtrArray *targets, GError **error)
{
    for (size_t i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        if (!limits_add(gate->limits, target->name, target->settings, error))
            return false;
        former_names_add(gate->former_names, target->entry_name, target->settings);
    }
    return true;
}

bool gate_read_history(const Gate *gate, const char *path, ResultSink *sink, void *context,
                       GError **error)
{
    return input_read_history(path, former_names_pass_on,
                              &(RenamingSink){gate->former_names, sink, context}, error);
}

void gate_free(Gate *gate)
{
    if (!gate)
        return;
    limits_free(gate->limits);
    g_hash_table_unref(gate->former_names);
    regex_free(gate->filter);
    history_commits_free(gate->commits);
    g_free(gate->suite);
    g_free(gate);
}

CompareRules gate_rules(const Gate *gate)
{
    return (CompareRules){gate->limits, NULL, settings_flag(gate->settings, KEY_ignore_setup), NULL,
                          .commits = gate->commits};
}

Comparison *gate_judge_rows(const Gate *gate, const Results *before, const Results *after,
                            const ProfileSource *profiles, const Timings *timings, GError **error)
{
    CompareRules rules = gate_rules(gate);
    rules.profiles = profiles;
    rules.timings = timings;
    return comparison_new(before, after, &rules, error);
}

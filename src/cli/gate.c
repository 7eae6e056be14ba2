#include "cli/gate.h"

#include "analysis/results/compare_report.h"
#include "base/secrets.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/profile_loader.h"
#include "run/plan/targets.h"
#include "store/row_formats.h"
#include "store/suite/suite.h"

const Option limit_options[] = {
    {KEY_limit, 0, "METRIC=LIMIT",
     "how far a count or counter may rise: 2%, 5000, 2%,5000 or off; "
     "may be repeated"},
    {KEY_filter, 0, "REGEX", "take only the benchmarks whose names match"},
    {0},
};

const Option suite_options[] = {
    {KEY_suite, 0, "FILE",
     "take limits from this suite file (default: benchcli.ini here, or else beside or above the "
     "results)"},
    {0},
};

const Option gate_options[] = {
    {KEY_ignore_setup, 0, NULL, "judge the counts even if the two sides were measured differently"},
    {KEY_all, 0, NULL,
     "show every count that changed, not just a line for each benchmark that matters"},
    {0},
};

Gate *gate_new(const Settings *settings, GError **error)
{
    g_autoptr(Gate) gate = g_new(Gate, 1);
    *gate = (Gate){settings, limits_new(), former_names_new(), NULL, NULL};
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

void gate_name_suite(const Gate *gate, Report *report)
{
    if (!gate->suite)
        return;
    g_autofree char *note = g_strdup_printf("The limits are from %s.", gate->suite);
    console_note(gate->settings, report, note);
}

void gate_free(Gate *gate)
{
    if (!gate)
        return;
    limits_free(gate->limits);
    g_hash_table_unref(gate->former_names);
    regex_free(gate->filter);
    g_free(gate->suite);
    g_free(gate);
}

/* CSV has room for only the table of changes. */
static void list_missing(const Comparison *comparison)
{
    for (size_t i = 0; i < comparison->missing->len; i++) {
        const Missing *entry = &g_array_index(comparison->missing, Missing, i);
        g_autofree char *title = result_title(entry->row->benchmark, entry->row->phase);
        g_autofree char *message = g_strdup_printf("%s is not compared: %s", title, entry->reason);
        console_message(message);
    }
}

Comparison *gate_judge_sides(const Gate *gate, GateSide before, GateSide after,
                             const ProfileSource *profiles, GError **error)
{
    CompareRules rules = {gate->limits, profiles, settings_flag(gate->settings, KEY_ignore_setup)};
    return comparison_new(before.rows, after.rows, &rules, error);
}

ExitCode gate_compare(const Gate *gate, GateSide before, GateSide after, Report *report,
                      GError **error)
{
    g_autoptr(ProfileLoader) profiles = profile_loader_new(before.file, after.file);
    g_autoptr(Comparison) comparison =
        gate_judge_sides(gate, before, after, &profiles->source, error);
    if (!comparison)
        return EXIT_ERROR;
    console_messages(profiles->problems);
    if (after.not_run)
        comparison_add_not_run(comparison, after.not_run);
    return gate_report(gate, comparison, report);
}

ExitCode gate_report(const Gate *gate, const Comparison *comparison, Report *report)
{
    if (console_renderer(gate->settings, render_text, NULL) == render_csv)
        list_missing(comparison);
    g_autofree char *setups = comparison_describe_setups(comparison);
    if (*setups && !console_shows_view(gate->settings))
        console_message(setups);
    comparison_report(comparison, settings_flag(gate->settings, KEY_all), report);
    gate_name_suite(gate, report);
    if (comparison->has_failure)
        return EXIT_BENCHMARK_FAILED;
    if (comparison->regressed > 0)
        return EXIT_REGRESSION;
    return comparison->risen_with_setup > 0 ? EXIT_ERROR : EXIT_DONE;
}

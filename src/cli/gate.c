#include "cli/gate.h"

#include "analysis/results/compare_report.h"
#include "analysis/results/timing_report.h"
#include "analysis/results/verdict_table.h"
#include "cli/console.h"
#include "cli/profile_loader.h"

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

void gate_name_suite(const Gate *gate, Report *report)
{
    if (!gate->suite)
        return;
    g_autofree char *note = g_strdup_printf("The limits are from %s.", gate->suite);
    console_note(gate->settings, report, note);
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

ExitCode gate_compare(const Gate *gate, GateSide before, GateSide after, Report *report,
                      GError **error)
{
    g_autoptr(ProfileLoader) profiles = profile_loader_new(before.file, after.file);
    g_autoptr(Comparison) comparison =
        gate_judge_rows(gate, before.rows, after.rows, &profiles->source, NULL, error);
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
    verdict_table_add(comparison, report);
    gate_name_suite(gate, report);
    if (comparison->has_failure)
        return EXIT_BENCHMARK_FAILED;
    if (comparison->regressed > 0)
        return EXIT_REGRESSION;
    return comparison->risen_with_setup > 0 ? EXIT_ERROR : EXIT_DONE;
}

void gate_report_timings(const Gate *gate, const Timings *timings, Report *report)
{
    enum { MOST_NOTES = 20 };
    timings_add_data(timings, report);
    size_t count = timings ? timings->notes->len : 0;
    for (size_t i = 0; i < MIN(count, MOST_NOTES); i++)
        console_note(gate->settings, report, timings->notes->pdata[i]);
    g_autofree char *more = g_strdup_printf("There are %zu more such notes.", count - MOST_NOTES);
    if (count > MOST_NOTES)
        console_note(gate->settings, report, more);
}

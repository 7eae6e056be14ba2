#include "cli/commit_columns.h"
#include "cli/console.h"
#include "cli/gate.h"
#include "cli/row_output.h"
#include "cli/run_revisions.h"
#include "cli/runner.h"
#include "run/phase_log.h"
#include "run/plan/shard.h"
#include "run/plan/targets.h"
#include "store/kept_profiles.h"
#include "workflow/baseline.h"
#include "workflow/history_commits.h"
#include "workflow/run_again.h"

static const Option run_options[] = {
    {KEY_list, 0, NULL, "print the benchmarks' names, and run nothing"},
    {KEY_revisions, 0, "A..B",
     "measure the commits of this range, along the first parent, that the history lacks"},
    {KEY_every, 0, "N", "of those, only every Nth and the last"},
    {KEY_profiles, 0, "DIR",
     "keep a profile of each run in DIR, so that compare and trend can name the functions behind a "
     "change"},
    {KEY_data, 0, NULL, "keep the misses by data in each profile, for top --by data"},
    {KEY_php_functions, 0, NULL,
     "under another tool than the engine, keep the profile of a second run that names PHP's "
     "functions"},
    {KEY_baseline, 0, "FILE",
     "compare with the latest rows in FILE, run again what rose, and exit 1 on a regression"},
    {KEY_phase_log, 0, "FILE", "as --phases, and write a CSV row for each single call to FILE"},
    {0},
};

typedef struct {
    RowOutput *output;
    PhaseLog *phase_log; /* or NULL */

} Destinations;

static bool keep_profile(const Destinations *destinations, Measurement *measurement, GError **error)
{
    Result row = *(const Result *)measurement->rows->pdata[0];
    g_autofree char *path =
        kept_profile_save(measurement->profile, measurement->benchmark->profile_folder,
                          row_output_time(destinations->output), row.benchmark, error);
    if (!path)
        return false;
    row.profile = path;
    results_replace(measurement->rows, 0, &row);
    return true;
}

static bool deliver(Measurement *measurement, void *context, GError **error)
{
    const Destinations *destinations = context;

    if (destinations->phase_log)
        phase_log_add(destinations->phase_log, measurement, row_output_time(destinations->output));
    /* The row is saved even if its profile cannot be. */
    bool kept = !measurement->profile || keep_profile(destinations, measurement, error);
    return row_output_add(destinations->output, measurement->rows, kept ? error : NULL) && kept;
}

static ExitCode measure_all(const Plan *plan, const Arguments *arguments, const Gate *gate,
                            const Baseline *baseline, GError **error)
{
    const Settings *settings = gate->settings;
    Runner runner = runner_on_console(arguments);
    g_autoptr(RowOutput) output =
        runner_read_jobs(&runner, settings, error) ? row_output_open(settings, error) : NULL;
    if (!output)
        return EXIT_ERROR;
    if (plan->benchmarks->len > 0)
        commit_columns_describe_head(output, plan->benchmarks->pdata[0]);
    const char *log_path = settings_text(settings, KEY_phase_log, NULL);
    g_autoptr(PhaseLog) log = log_path ? phase_log_open(log_path, error) : NULL;
    if (log_path && !log)
        return EXIT_ERROR;
    bool is_whole = runner_run(&runner, plan, deliver, &(Destinations){output, log}, error);
    if (log && !*error && !phase_log_commit(log, error))
        is_whole = false;

    GateSide after = {row_output_rows(output), row_output_file(output), NULL};
    g_autoptr(Results) earlier = baseline->path ? baseline_pick(baseline, after.rows) : NULL;
    if (!is_whole || !earlier || earlier->len == 0 || after.rows->len == 0)
        return row_output_finish(output, NULL, is_whole ? EXIT_DONE : EXIT_ERROR);
    GateSide before = {earlier, baseline->path, NULL};
    g_autoptr(Results) more =
        run_again_if_in_doubt(&runner, plan, gate, earlier, after.rows, error);
    if (!more || !row_output_add(output, more, error))
        return row_output_finish(output, NULL, EXIT_ERROR);
    g_autoptr(Report) comparison = report_new();
    ExitCode verdict = gate_compare(gate, before, after, comparison, error);
    return row_output_finish(output, *error ? NULL : comparison, verdict);
}

/* Borrows the targets. */
static GPtrArray *select_targets(const GPtrArray *targets, const Gate *gate, Shard shard,
                                 GError **error)
{
    g_autoptr(GPtrArray) selected = g_ptr_array_new();
    return gate_add_targets(gate, targets, error) &&
                   (runner_select(targets, gate->filter, shard, selected) ||
                    error_set(error, NO_NAME_MATCHES))
               ? g_steal_pointer(&selected)
               : NULL;
}

static ExitCode list_targets(const GPtrArray *targets, const Settings *settings, GError **error)
{
    Renderer *render = console_renderer(settings, render_text, error);
    if (!render)
        return EXIT_ERROR;
    g_autoptr(Report) report = report_new();
    Table *names =
        report_add_data(report, "benchmarks", &(Column){"benchmark", COLUMN_TEXT, false}, 1);
    for (size_t i = 0; i < targets->len; i++) {
        table_add_text(names, ((const Target *)targets->pdata[i])->name);
        report_add_note(report, "%s", ((const Target *)targets->pdata[i])->name);
    }
    console_print(render, report);
    return EXIT_DONE;
}

static ExitCode run(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    if (settings_find(settings, KEY_limit) && !settings_find(settings, KEY_baseline)) {
        error_set(
            error,
            "--limit needs --baseline FILE; or give it to compare, trend or benchcli-nightly");
        return EXIT_ERROR;
    }
    if (settings_find(settings, KEY_revisions))
        return run_revisions(arguments, error);
    if (!run_revisions_check_unused(settings, error))
        return EXIT_ERROR;
    Shard shard;
    g_autoptr(Gate) gate = shard_read(settings, &shard, error) ? gate_new(settings, error) : NULL;
    g_autoptr(GPtrArray) targets =
        gate ? targets_list(arguments->operands, arguments->trailing, settings, error) : NULL;
    g_autoptr(GPtrArray) selected = targets ? select_targets(targets, gate, shard, error) : NULL;
    if (!selected)
        return EXIT_ERROR;
    if (settings_flag(settings, KEY_list))
        return list_targets(selected, settings, error);

    g_autoptr(Plan) plan = plan_new(selected, PLAN_ROWS, error);
    g_autoptr(BatchPicker) picker = batch_picker_new(NULL, gate->filter);
    Baseline baseline = {settings_text(settings, KEY_baseline, NULL), picker, shard};
    if (baseline.path)
        gate->commits = history_commits_new(baseline.path);
    if (!plan || (baseline.path && !baseline_read(&baseline, gate, error)))
        return EXIT_ERROR;
    return measure_all(plan, arguments, gate, &baseline, error);
}

const Command command_run = {
    .name = "run",
    .summary = "measure scripts, executables, a suite or a command",
    .usage = "[OPTION]... [TARGET]... [-- ARG...]\n[OPTION]... -- COMMAND [ARG]...",
    .description = "Measures each TARGET: a script, an executable, a folder of scripts, or a suite "
                   "file (*.ini). With none, it reads benchcli.ini. Each ARG is passed to every "
                   "target. Prints a summary on a terminal, and CSV rows elsewhere.",
    .options = {row_output_options, format_options, run_options, measuring_options,
                benchmark_options, revision_options, limit_options, gate_options},
    .takes_trailing = true,
    .run = run,
};

#include "analysis/profile/top.h"
#include "base/output.h"
#include "cli/console.h"
#include "cli/data_output.h"
#include "cli/gate.h"
#include "cli/profile_options.h"
#include "cli/runner.h"
#include "model/profile/stacks.h"
#include "parse/callgrind.h"
#include "run/plan/targets.h"
#include "store/profile_writer.h"

static const Option profile_options[] = {
    {KEY_output, 'o', "FILE",
     "write the profile here, compressed if this ends in .gz, and print nothing; with --data, "
     "FILE.html is a picture"},
    {KEY_data, 0, NULL, "show which data misses the caches, why, and what to try"},
    {KEY_table, 0, "data|sizes|advice", "the table of the misses by data that --format csv prints"},
    {KEY_filter, 0, "REGEX", "pick one benchmark of a suite or folder by its name"},
    {KEY_inclusive, 0, NULL, "include the cost of all that each function calls"},
    {KEY_phase, 0, "NAME", "take only the costs of this phase; with --requests, by default warm"},
    {0},
};

/* Borrows the target. */
static GPtrArray *pick_target(const GPtrArray *targets, const Regex *filter, GError **error)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    for (size_t i = 0; i < targets->len; i++)
        if (regex_filter_keeps(filter, ((const Target *)targets->pdata[i])->name))
            g_ptr_array_add(picked, targets->pdata[i]);
    if (picked->len == 1)
        return g_steal_pointer(&picked);
    error_set(error,
              "a profile is of one benchmark, and this names %u; pick one with --filter, from "
              "those that benchcli run --list shows",
              picked->len);
    return NULL;
}

static bool take_profile(Measurement *measurement, void *profile, GError **error G_GNUC_UNUSED)
{
    *(Profile **)profile = g_steal_pointer(&measurement->profile);
    return true;
}

static Plan *make_plan(const Arguments *arguments, GPtrArray **targets, GError **error)
{
    g_autoptr(Gate) gate = gate_new(arguments->settings, error);
    if (!gate)
        return NULL;
    *targets = targets_list(arguments->operands, arguments->trailing, arguments->settings, error);
    if (!*targets)
        return NULL;
    g_autoptr(GPtrArray) picked = pick_target(*targets, gate->filter, error);
    return picked ? plan_new(picked, PLAN_DIAGNOSIS, error) : NULL;
}

static bool check_output(const char *path, GError **error)
{
    g_autoptr(Output) trial = callgrind_may_replace(path, error) ? output_open(path, error) : NULL;
    return trial != NULL;
}

static ExitCode profile(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    const char *output = settings_text(settings, KEY_output, NULL);
    g_auto(GStrv) events = settings_list(settings, KEY_event);
    TopQuery query = {.mode = settings_flag(settings, KEY_inclusive) ? TOP_INCLUSIVE : TOP_SELF,
                      .events = events,
                      .limit = TOP_USUAL_LIMIT};
    Renderer *render = console_renderer(settings, render_text, error);
    bool is_of_data = settings_flag(settings, KEY_data);
    output = is_of_data && data_output_is_page(settings) ? NULL : output;
    if (!render || !profile_view_limit(settings, &query.limit, error) ||
        (output && !check_output(output, error)) || !data_output_check(settings, is_of_data, error))
        return EXIT_ERROR;
    g_autoptr(GPtrArray) targets = NULL;
    g_autoptr(Plan) plan = make_plan(arguments, &targets, error);
    g_autoptr(Profile) made = NULL;
    Runner runner = runner_on_console(arguments);
    if (!plan || !runner_run(&runner, plan, take_profile, &made, error))
        return EXIT_ERROR;
    if (!made)
        return EXIT_BENCHMARK_FAILED;
    bool shows_requests =
        !output && ((const Benchmark *)plan->benchmarks->pdata[0])->tool->requests > 0;
    const char *phase =
        settings_text(settings, KEY_phase, shows_requests ? PHASE_OF_WARM_REQUEST : "");
    if (*phase && !stacks_keep_typed_phase(made, phase, error))
        return EXIT_ERROR;
    if (output)
        return profile_save(made, output, error) ? EXIT_DONE : EXIT_ERROR;
    if (is_of_data)
        return data_output_show(settings, render, made, error) ? EXIT_DONE : EXIT_ERROR;
    g_autoptr(Report) report = report_new();
    if (!top_report(made, &query, report, error))
        return EXIT_ERROR;
    console_print(render, report);
    return EXIT_DONE;
}

const Command command_profile = {
    .name = "profile",
    .summary = "profile one benchmark, with a script's functions by name",
    .usage = "[OPTION]... [TARGET] [-- ARG...]\n[OPTION]... -- COMMAND [ARG]...",
    .description = "Runs one benchmark, and shows its most expensive functions or writes "
                   "its profile. For a script, the functions are the script's own.",
    .options = {profile_options, profile_view_options, format_options, benchmark_options},
    .takes_trailing = true,
    .run = profile,
};

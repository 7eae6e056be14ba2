#include "analysis/results/timing_report.h"
#include "cli/change_flames.h"
#include "cli/commit_history.h"
#include "cli/console.h"
#include "cli/gate.h"
#include "cli/profile_loader.h"
#include "cli/runner.h"
#include "workflow/bisect_results.h"

static const Option bisect_options[] = {
    {KEY_output, 'o', "FILE",
     "append the rows of each guilty commit and the one before it to this history, for report "
     "--bisected"},
    {KEY_ignore_setup, 0, NULL, "judge the counts even where a commit changes their setup"},
    {0},
};

/* Adds to `results`, and writes the flame graph. NULL after an error. */
static const Culprit *explain(const Bisection *bisection, const CommitSearch *search,
                              GPtrArray *results, GError **error)
{
    g_autoptr(ProfileLoader) profiles = profile_loader_new(".", ".");
    BisectResult *result = bisect_result_new(bisection, search, &profiles->source, error);
    if (!result)
        return NULL;
    g_ptr_array_add(results, result);
    console_messages(profiles->problems);
    return change_flames_write(bisection->runner->gate->settings, result->comparison,
                               result->before, result->after, error)
               ? &result->culprit
               : NULL;
}

/* Of the two ends. */
static bool add_witnesses(const Bisection *bisection, Report *report, GError **error)
{
    BisectRange ends = {0, bisection->commits->len - 1};
    for (size_t i = 0; i < bisection->searches->len; i++) {
        const CommitSearch *search = bisection->searches->pdata[i];
        if (search->findings[ends.bad] == FINDING_UNUSABLE)
            continue;
        g_autoptr(Comparison) comparison =
            commit_search_compare(search, bisection->runner->gate, ends, NULL, error);
        if (!comparison)
            return false;
        comparison_add_witness_notes(comparison, report);
    }
    return true;
}

static ExitCode report_culprits(const Bisection *bisection, GPtrArray *results, Report *report,
                                GError **error)
{
    g_autoptr(GArray) culprits = g_array_new(FALSE, FALSE, sizeof(Culprit));
    size_t last = bisection->commits->len - 1;
    size_t compared = 0;
    for (size_t i = 0; i < bisection->searches->len; i++) {
        const CommitSearch *search = bisection->searches->pdata[i];
        compared += search->findings[last] != FINDING_UNUSABLE;
        if (!commit_search_has_regression(search))
            continue;
        const Culprit *culprit = explain(bisection, search, results, error);
        if (!culprit)
            return EXIT_ERROR;
        g_array_append_vals(culprits, culprit, 1);
    }
    if (culprits->len > 0)
        report_add_note(
            report,
            "Regression in %u of %zu benchmark%s, %s -> %s. Measured %zu of the %zu commits.",
            culprits->len, compared, number_plural(compared), bisection_name(bisection, 0),
            bisection_name(bisection, last), bisection->tried_count, last + 1);
    else if (compared == 0)
        report_add_note(report, "Nothing was compared, since no benchmark ran alike at both ends.");
    else
        report_add_note(report, "No regression in %zu benchmark%s, %s -> %s.", compared,
                        number_plural(compared), bisection_name(bisection, 0),
                        bisection_name(bisection, last));
    if (!add_witnesses(bisection, report, error))
        return EXIT_ERROR;
    culprits_report(culprits, report);
    gate_report_timings(bisection->runner->gate, bisection->timings->pdata[0], report);
    return bisection->has_failure ? EXIT_BENCHMARK_FAILED
           : culprits->len > 0    ? EXIT_REGRESSION
           : bisection->has_gap   ? EXIT_ERROR
                                  : EXIT_DONE;
}

static bool save_culprits(const Bisection *bisection, const GPtrArray *results,
                          MeasuredCommits *measured, GError **error)
{
    const RevisionRunner *runner = bisection->runner;
    for (size_t index = 0; index < bisection->commits->len; index++) {
        g_autoptr(Results) rows = bisect_rows_to_save(bisection, results, index);
        if (rows->len > 0 &&
            !commit_history_append(runner->gate->settings, measured, runner->project->tree,
                                   bisection_commit(bisection, index), rows, NULL, error))
            return false;
    }
    return true;
}

static GPtrArray *list_range(const char *tree, char *const *names, GError **error)
{
    if (!names[1] || strstr(names[0], "..")) {
        error_set(error, "give two commits, as in: benchcli bisect v1.0 main");
        return NULL;
    }
    return bisection_list_commits(tree, names[0], names[1], error);
}

static ExitCode bisect(const Arguments *arguments, GError **error)
{
    Renderer *render = console_renderer(arguments->settings, render_text, error);
    g_autofree char *tree = render ? project_find_tree(error) : NULL;
    g_autoptr(GPtrArray) commits = tree ? list_range(tree, arguments->operands, error) : NULL;
    TargetWords words = {arguments->operands + 2, arguments->trailing, arguments->settings};
    g_autoptr(RevisionRunner) runner =
        commits ? revision_runner_new(runner_on_console(arguments), tree, words, true, error)
                : NULL;
    bool saves = settings_find(arguments->settings, KEY_output) != NULL;
    g_autoptr(MeasuredCommits) measured =
        runner && saves ? commit_history_read(runner->gate, error) : NULL;
    g_autoptr(Bisection) bisection =
        runner && (!saves || measured) ? bisection_run(runner, commits, error) : NULL;
    if (!bisection)
        return EXIT_ERROR;
    g_autoptr(Report) report = report_new();
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(bisect_result_free);
    ExitCode code = report_culprits(bisection, results, report, error);
    if (*error)
        return EXIT_ERROR;
    console_print(render == render_markdown ? render_comment : render, report);
    return !saves || save_culprits(bisection, results, measured, error) ? code : EXIT_ERROR;
}

const Command command_bisect = {
    .name = "bisect",
    .summary = "find the commit, function and line behind each regression in a range",
    .usage =
        "[OPTION]... GOOD BAD [TARGET]... [-- ARG...]\n[OPTION]... GOOD BAD -- COMMAND [ARG]...",
    .description = "For each benchmark that regressed from GOOD to BAD, finds the first commit "
                   "along the first parent that passes a limit. "
                   "It steps around commits that do not build, and leaves the work tree as it is. "
                   "The targets are those of run. Exits 1 if it finds one.",
    .options = {bisect_options, revision_options, timing_options, flames_options, limit_options,
                format_options, measuring_options, benchmark_options},
    .least_operands = 1,
    .takes_trailing = true,
    .run = bisect,
};

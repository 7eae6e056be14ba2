#include "analysis/results/timing_report.h"
#include "cli/change_flames.h"
#include "cli/commit_history.h"
#include "cli/console.h"
#include "cli/gate.h"
#include "cli/profile_loader.h"
#include "cli/runner.h"
#include "workflow/bisect_rows.h"
#include "workflow/history_commits.h"

static const Option bisect_options[] = {
    {KEY_output, 'o', "FILE",
     "append the rows of each guilty commit and the one before it to this history, for report "
     "--bisected"},
    {KEY_ignore_setup, 0, NULL, "judge the counts even where a commit changes their setup"},
    {0},
};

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

/* Each benchmark's flame graph is that of its largest culprit, which is written last. */
static bool write_flames(const Bisection *bisection, const BisectResults *found,
                         const GArray *culprits, GError **error)
{
    for (size_t i = culprits->len; i-- > 0;)
        for (size_t j = 0; j < found->results->len; j++) {
            const BisectResult *result = found->results->pdata[j];
            if (&result->change == g_array_index(culprits, Culprit, i).change &&
                !change_flames_write(bisection->runner->gate->settings, result->comparison,
                                     result->search->rows[result->compared.good],
                                     result->search->rows[result->compared.bad], error))
                return false;
        }
    return true;
}

static ExitCode report_culprits(const Bisection *bisection, const BisectResults *found,
                                Report *report, GError **error)
{
    g_autoptr(GArray) culprits = g_array_new(FALSE, FALSE, sizeof(Culprit));
    bool has_unaccepted = false;
    for (size_t i = 0; i < found->results->len; i++) {
        const BisectResult *result = found->results->pdata[i];
        g_array_append_val(culprits, result->culprit);
        has_unaccepted |= result->change.verdict != VERDICT_ACCEPTED;
    }
    size_t last = bisection->commits->len - 1;
    size_t compared = 0;
    size_t regressed = 0;
    for (size_t i = 0; i < bisection->searches->len; i++) {
        const CommitSearch *search = bisection->searches->pdata[i];
        compared += search->findings[last] != FINDING_UNUSABLE;
        regressed += commit_search_has_regression(search);
    }
    if (regressed > 0)
        report_add_note(report,
                        "%s in %zu of %zu benchmark%s, %s -> %s. Measured %zu of the %zu commits.",
                        has_unaccepted ? "Regression" : "Accepted regression", regressed, compared,
                        number_plural(compared), bisection_name(bisection, 0),
                        bisection_name(bisection, last), found->tried_count, found->commit_count);
    else if (compared == 0)
        report_add_note(report, "Nothing was compared, since no benchmark ran alike at both ends.");
    else
        report_add_note(report, "No regression in %zu benchmark%s, %s -> %s.", compared,
                        number_plural(compared), bisection_name(bisection, 0),
                        bisection_name(bisection, last));
    if (!add_witnesses(bisection, report, error))
        return EXIT_ERROR;
    culprits_report(culprits, report);
    if (!write_flames(bisection, found, culprits, error))
        return EXIT_ERROR;
    gate_report_timings(bisection->runner->gate, bisection->timings->pdata[0], report);
    return bisection->has_failure ? EXIT_BENCHMARK_FAILED
           : has_unaccepted       ? EXIT_REGRESSION
           : bisection->has_gap   ? EXIT_ERROR
                                  : EXIT_DONE;
}

typedef struct {
    const RevisionRunner *runner;
    MeasuredCommits *measured;
} Saving;

static bool save(const Commit *commit, const Results *rows, void *context, GError **error)
{
    const Saving *saving = context;
    return commit_history_append(saving->runner->gate->settings, saving->measured,
                                 saving->runner->project->tree, commit, rows, NULL, error);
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
    if (!runner || (saves && !measured))
        return EXIT_ERROR;
    g_autoptr(ProfileLoader) profiles = profile_loader_new(".", ".");
    g_autoptr(CommitSource) source = history_commits_new(".");
    SearchRules rules = {runner->gate, &profiles->source, source};
    g_autoptr(Bisection) bisection = bisection_run(runner, &rules, commits, NULL, error);
    g_autoptr(BisectResults) found = bisection ? bisect_results_new(bisection, error) : NULL;
    if (!found)
        return EXIT_ERROR;
    console_messages(profiles->problems);
    g_autoptr(Report) report = report_new();
    ExitCode code = report_culprits(bisection, found, report, error);
    if (*error)
        return EXIT_ERROR;
    console_print(render == render_markdown ? render_comment : render, report);
    return !saves || bisect_rows_list(bisection, found, save, &(Saving){runner, measured}, error)
               ? code
               : EXIT_ERROR;
}

const Command command_bisect = {
    .name = "bisect",
    .summary = "find the commit, function and line behind each regression in a range",
    .usage =
        "[OPTION]... GOOD BAD [TARGET]... [-- ARG...]\n[OPTION]... GOOD BAD -- COMMAND [ARG]...",
    .description =
        "For each benchmark that regressed from GOOD to BAD, names each commit that has a part "
        "in the rise, largest first, and goes into merges. "
        "It steps around commits that do not build, and leaves the work tree as it is. "
        "The targets are those of run. Exits 1 if it finds one that is not accepted.",
    .options = {bisect_options, revision_options, timing_options, flames_options, limit_options,
                format_options, measuring_options, benchmark_options},
    .least_operands = 1,
    .takes_trailing = true,
    .run = bisect,
};

#include "analysis/results/compare_report.h"
#include "analysis/results/setup_diff.h"
#include "cli/change_flames.h"
#include "cli/console.h"
#include "cli/revision_runner.h"
#include "cli/run_again.h"
#include "model/revision.h"
#include "run/git/git.h"
#include "run/revision/remembered.h"

/* Profiles are named by absolute paths, so the rows need no file to start from. */
#define NO_FILE "."

typedef struct {
    RevisionRunner *runner;
    char *branch;
    Commit *base, *head;
    Overlay *changes;
    char *remembered; /* the folder */
    Results *base_rows;
    bool is_remembered, base_lacks_build;
    RevisionRun *work; /* the run of the work tree */
} Check;

static void check_clear(Check *check)
{
    revision_run_free(check->work);
    revision_runner_free(check->runner);
    g_free(check->branch);
    g_free(check->remembered);
    commit_free(check->base);
    commit_free(check->head);
    g_clear_pointer(&check->changes, g_hash_table_unref);
    g_clear_pointer(&check->base_rows, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

/* A program that is yet to be built is not there, but git ignores its name. */
static bool names_target(const char *tree, const char *operand)
{
    g_autoptr(Commit) commit = commit_find(tree, operand, NULL);
    g_autofree char *ignored =
        commit ? NULL
               : git_ask(".", NAMES("--no-literal-pathspecs", "check-ignore", "--", operand), NULL);
    return !commit && (ignored || g_file_test(operand, G_FILE_TEST_EXISTS));
}

static bool start(Check *check, const Arguments *arguments, GError **error)
{
    char **operands = arguments->operands;
    g_autofree char *tree = project_find_tree(error);
    if (!tree || !(check->head = commit_find(tree, "HEAD", error)))
        return false;
    check->branch = *operands && !names_target(tree, *operands)
                        ? g_strdup(*operands++)
                        : commits_default_branch(tree, error);
    check->changes = overlay_new();
    if (!check->branch || !(check->base = commit_find_merge_base(tree, check->branch, error)) ||
        !overlay_add_changes(check->changes, tree, error) ||
        !(check->runner = revision_runner_new(arguments, tree, operands, false, error)))
        return false;
    g_free(check->head->revision);
    check->head->revision =
        revision_of_commit(check->head->id, g_hash_table_size(check->changes) > 0);
    check->remembered = remembered_folder(check->runner->project, check->base);
    check->is_remembered = (check->base_rows = remembered_read(check->remembered)) != NULL;
    return true;
}

/* A failure may not happen again, and would make the benchmark look new for as long as it was
 * remembered. */
static bool measure_base(Check *check, GError **error)
{
    console_set_stage("the base: ");
    g_autoptr(RevisionRun) run =
        remembered_start(check->remembered, error)
            ? revision_run(check->runner,
                           &(RevisionRequest){check->base, .profiles = check->remembered}, error)
            : NULL;
    if (!run)
        return false;
    g_clear_pointer(&check->base_rows, g_ptr_array_unref);
    check->base_rows = g_ptr_array_ref(run->rows);
    check->base_lacks_build = run->build_failures->len > 0;
    check->is_remembered = false;
    bool is_sound = !check->base_lacks_build && run->rows->len > 0;
    for (size_t i = 0; i < run->rows->len; i++) {
        const Result *row = run->rows->pdata[i];
        is_sound &= row->status == STATUS_OK || g_hash_table_contains(run->absent, row->benchmark);
    }
    if (!is_sound)
        revision_print_lines("the base",
                             check->base_lacks_build ? run->build_failures : run->messages);
    return !is_sound || remembered_write(check->remembered, run->rows, error);
}

static bool measure_work_tree(Check *check, GError **error)
{
    console_set_stage("the work tree: ");
    revision_run_free(check->work);
    check->work = revision_run(
        check->runner,
        &(RevisionRequest){check->head, check->changes, .profiles = check->runner->scratch}, error);
    return check->work && (check->work->has_match || check->work->build_failures->len > 0 ||
                           error_set(error, NO_NAME_MATCHES));
}

/* From a benchmark to the row of its whole run, or to one that failed. */
static GHashTable *index_rows(const Results *rows)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < rows->len; i++) {
        Result *row = rows->pdata[i];
        if (row->status != STATUS_OK || !g_hash_table_contains(index, row->benchmark))
            g_hash_table_insert(index, (void *)row->benchmark, row);
    }
    return index;
}

/* The base's rows of the benchmarks that it could run, and that the work tree still has. Borrows
 * them. */
static Results *pick_base_rows(const Check *check, bool *has_other_setup)
{
    g_autoptr(GHashTable) before = index_rows(check->base_rows);
    g_autoptr(GHashTable) after = index_rows(check->work->rows);
    Results *rows = g_ptr_array_new();
    for (size_t i = 0; i < check->base_rows->len; i++) {
        Result *row = check->base_rows->pdata[i];
        const Result *whole = g_hash_table_lookup(before, row->benchmark);
        const Result *later = g_hash_table_lookup(after, row->benchmark);
        if (whole->status != STATUS_OK || !later)
            continue;
        g_ptr_array_add(rows, row);
        g_autofree char *changes = row == whole ? setup_changes(row, later) : NULL;
        *has_other_setup |= changes && *changes;
    }
    return rows;
}

static Results *measure_both(Check *check, GError **error)
{
    if ((!check->is_remembered && !measure_base(check, error)) || !measure_work_tree(check, error))
        return NULL;
    bool has_other_setup = false;
    g_autoptr(Results) before = pick_base_rows(check, &has_other_setup);
    if (!check->is_remembered || !has_other_setup)
        return g_steal_pointer(&before);
    check->is_remembered = false;
    return measure_both(check, error);
}

static ExitCode report_all_new(const Check *check, Report *report)
{
    g_autoptr(Comparison) comparison = comparison_of_new_rows(check->work->rows);
    comparison_report(comparison, false, report);
    if (!check->base_lacks_build && !comparison->has_failure)
        report_add_note(report, "To run a new script at the base too, name it with --copy.");
    return comparison->has_failure   ? EXIT_BENCHMARK_FAILED
           : check->base_lacks_build ? EXIT_ERROR
                                     : EXIT_DONE;
}

static ExitCode judge(const Check *check, const Results *base_rows, Report *report, GError **error)
{
    const RevisionRunner *runner = check->runner;
    GateSide before = {base_rows, NO_FILE, NULL};
    GateSide after = {check->work->rows, NO_FILE, NULL};
    if (base_rows->len == 0)
        return report_all_new(check, report);
    g_autoptr(Results) more =
        run_again_if_in_doubt(check->work->plan, runner->arguments, (size_t)runner->jobs,
                              runner->gate, before, after, error);
    if (!more)
        return EXIT_ERROR;
    g_ptr_array_extend_and_steal(check->work->rows, g_steal_pointer(&more));
    ExitCode code = gate_compare(runner->gate, before, after, report, error);
    if (*error || !settings_find(runner->gate->settings, KEY_flames))
        return code;
    g_autoptr(Comparison) comparison = gate_judge_sides(runner->gate, before, after, NULL, error);
    return comparison && change_flames_write(runner->gate->settings, comparison, before.rows,
                                             after.rows, error)
               ? code
               : EXIT_ERROR;
}

static void name_base(const Check *check, Report *report)
{
    g_autofree char *base = revision_describe(check->base->revision, check->base->subject);
    report_add_note(report, "The base is %s, the merge base with %s%s.", base, check->branch,
                    check->is_remembered ? "; its counts are from an earlier check" : "");
}

static ExitCode check(const Arguments *arguments, GError **error)
{
    Renderer *render = console_renderer(arguments->settings, render_text, error);
    g_auto(Check) state = {0};
    g_autoptr(Results) base_rows =
        render && start(&state, arguments, error) ? measure_both(&state, error) : NULL;
    if (!base_rows)
        return EXIT_ERROR;
    revision_run_explain(state.runner, state.work, "the work tree");
    if (state.work->build_failures->len > 0)
        return EXIT_ERROR;
    g_autoptr(Report) report = report_new();
    ExitCode code = judge(&state, base_rows, report, error);
    if (*error || arguments->interrupt->is_requested)
        return EXIT_ERROR;
    name_base(&state, report);
    console_print(render == render_markdown ? render_comment : render, report);
    return code;
}

const Command command_check = {
    .name = "check",
    .summary = "compare the work tree with its git base, and exit 1 on a regression",
    .usage = "[OPTION]... [BASE] [TARGET]... [-- ARG...]\n[OPTION]... [BASE] -- COMMAND [ARG]...",
    .description =
        "Builds and measures the work tree, with its uncommitted changes, and its merge base with "
        "BASE, which is by default "
        "the default branch. It prints the verdict and the causes as compare does. The targets are "
        "those of run. "
        "Both sides run in a checkout of benchcli's own, and the base's counts are remembered.",
    .options = {revision_options, flames_options, limit_options, gate_options, format_options,
                measuring_options, benchmark_options},
    .takes_trailing = true,
    .run = check,
};

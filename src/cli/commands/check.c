#include "cli/change_flames.h"
#include "cli/console.h"
#include "cli/profile_loader.h"
#include "cli/revision_pair.h"
#include "model/rows/revision.h"
#include "run/git/git.h"
#include "run/revision/remembered.h"

/* Profiles are named by absolute paths, so the rows need no file to start from. */
#define NO_FILE "."

typedef struct {
    RevisionRunner *runner;
    char *branch;
    Commit *base, *head;
    Overlay *changes;
    CheckoutId checkouts[SIDE_COUNT], last_base;
    RevisionPair pair;   /* it has no base if that is remembered */
    Results *remembered; /* or NULL */
} Check;

static void check_clear(Check *check)
{
    revision_pair_clear(&check->pair);
    revision_runner_free(check->runner);
    g_free(check->branch);
    commit_free(check->base);
    commit_free(check->head);
    g_clear_pointer(&check->changes, g_hash_table_unref);
    g_clear_pointer(&check->remembered, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

/* A program that is yet to be built is not there, but git ignores its name. */
static bool names_target(const char *tree, const char *operand)
{
    g_autoptr(Commit) commit = commit_find(tree, operand, NULL);
    return !commit && (g_file_test(operand, G_FILE_TEST_EXISTS) || git_ignores(".", operand));
}

static char *find_remembered(const Check *check, CheckoutId checkout)
{
    return remembered_path(check->runner->project, (Revision){check->base, NULL, checkout});
}

/*
 * A path moves the counts of a script a little, so the work tree takes that of a remembered base.
 * Incremental builds stay where they are.
 */
static void choose_checkouts(Check *check)
{
    const Project *project = check->runner->project;
    g_autofree char *path = find_remembered(check, CHECKOUT_A);
    check->last_base = g_file_test(path, G_FILE_TEST_EXISTS) ? CHECKOUT_A : CHECKOUT_B;
    bool keeps_builds = *project->recipe && build_may_go_on(project->files);
    check->checkouts[SIDE_AFTER] = keeps_builds ? CHECKOUT_B : check->last_base;
    check->checkouts[SIDE_BEFORE] =
        check->checkouts[SIDE_AFTER] == CHECKOUT_A ? CHECKOUT_B : CHECKOUT_A;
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
    check->pair.runner = check->runner;
    choose_checkouts(check);
    return true;
}

static RevisionRun *measure_side(Check *check, Side side, GError **error)
{
    console_set_stage(side == SIDE_BEFORE ? "the base: " : "the work tree: ");
    Revision revision = {side == SIDE_BEFORE ? check->base : check->head,
                         side == SIDE_BEFORE ? NULL : check->changes, check->checkouts[side]};
    return check->pair.sides[side] = revision_run(
               check->runner, &(RevisionRequest){revision, .profiles = check->runner->scratch},
               error);
}

static bool measure_work_tree(Check *check, GError **error)
{
    const RevisionRun *run = measure_side(check, SIDE_AFTER, error);
    if (run)
        revision_run_explain(check->runner, run, "the work tree");
    return run && run->prepared.failures->len == 0 &&
           (run->has_match || error_set(error, NO_NAME_MATCHES));
}

static bool measure_base(Check *check, GError **error)
{
    RevisionPair *pair = &check->pair;
    g_autofree char *earlier = find_remembered(check, check->last_base);
    if ((check->remembered = remembered_read_if_equal(earlier, pair->sides[SIDE_AFTER]->rows)))
        return true;
    const RevisionRun *base = measure_side(check, SIDE_BEFORE, error);
    if (!base)
        return false;
    g_autoptr(Results) first_rows = g_ptr_array_copy(base->rows, result_copy_item, NULL);
    if (!revision_pair_confirm(pair, error))
        return false;
    if (pair->older_has_failed)
        revision_print_lines("the base", base->prepared.failures->len > 0 ? base->prepared.failures
                                                                          : base->messages);
    g_autofree char *path = find_remembered(check, check->checkouts[SIDE_BEFORE]);
    return pair->older_has_failed || pair->removed->len > 0 ||
           remembered_write(path, first_rows, error);
}

static ExitCode confirm_remembered(const Check *check, Report *report, GError **error)
{
    return gate_compare(check->runner->gate, (GateSide){check->remembered, NO_FILE, NULL},
                        (GateSide){check->pair.sides[SIDE_AFTER]->rows, NO_FILE, NULL}, report,
                        error);
}

/* Returns true if something that the base has could not be compared. */
static bool explain_gaps(const RevisionPair *pair, const Comparison *comparison, Report *report)
{
    bool has_only_new = comparison->compared == 0 && !comparison->has_failure;
    const char *gap =
        pair->older_has_failed
            ? "The base has a benchmark that it cannot build or run, so this check cannot pass."
        : pair->has_unsettled_server
            ? "A benchmark's server did not settle, so this check cannot pass."
        : has_only_new && pair->removed->len > 0
            ? "If a benchmark was renamed, give its earlier name with the suite key was."
            : NULL;
    if (gap || has_only_new)
        report_add_note(report, "%s",
                        gap ? gap : "To run a new script at the base too, name it with --copy.");
    return gap != NULL;
}

static ExitCode judge(const RevisionPair *pair, Report *report, GError **error)
{
    g_autoptr(ProfileLoader) profiles = profile_loader_new(NO_FILE, NO_FILE);
    g_autoptr(Comparison) comparison = revision_pair_compare(pair, &profiles->source, error);
    const Gate *gate = pair->runner->gate;
    if (!comparison ||
        !change_flames_write(gate->settings, comparison, pair->sides[SIDE_BEFORE]->rows,
                             pair->sides[SIDE_AFTER]->rows, error))
        return EXIT_ERROR;
    console_messages(profiles->problems);
    for (size_t i = 0; i < pair->removed->len; i++)
        comparison_add_removed(comparison, pair->removed->pdata[i]);
    ExitCode code = gate_report(gate, comparison, report);
    return explain_gaps(pair, comparison, report) && code == EXIT_DONE ? EXIT_ERROR : code;
}

static ExitCode check(const Arguments *arguments, GError **error)
{
    Renderer *render = console_renderer(arguments->settings, render_text, error);
    g_auto(Check) state = {0};
    if (!render || !start(&state, arguments, error) || !measure_work_tree(&state, error) ||
        !measure_base(&state, error))
        return EXIT_ERROR;
    g_autoptr(Report) report = report_new();
    ExitCode code = state.remembered ? confirm_remembered(&state, report, error)
                                     : judge(&state.pair, report, error);
    if (*error || arguments->interrupt->is_requested)
        return EXIT_ERROR;
    g_autofree char *base = revision_describe(state.base->revision, state.base->subject);
    report_add_note(report, "The base is %s, the merge base with %s%s.", base, state.branch,
                    state.remembered ? "; its counts are from an earlier check" : "");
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
        "Each side is built from nothing, and runs in a checkout of benchcli's own.",
    .options = {revision_options, flames_options, limit_options, gate_options, format_options,
                measuring_options, benchmark_options},
    .takes_trailing = true,
    .run = check,
};

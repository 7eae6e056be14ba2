#include "workflow/check.h"

#include "model/rows/revision.h"
#include "run/git/git.h"
#include "run/revision/remembered.h"
#include "workflow/accepted_rises.h"
#include "workflow/data_causes.h"
#include "workflow/revision_failures.h"

void check_clear(Check *check)
{
    accepted_rises_free(check->pair.accepted);
    revision_pair_clear(&check->pair);
    revision_runner_free(check->runner);
    g_free(check->branch);
    commit_free(check->base);
    commit_free(check->head);
    g_clear_pointer(&check->changes, g_hash_table_unref);
    g_clear_pointer(&check->remembered, g_ptr_array_unref);
}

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

static bool start(Check *check, Runner runner, TargetWords words, GError **error)
{
    g_autofree char *tree = project_find_tree(error);
    if (!tree || !(check->head = commit_find(tree, "HEAD", error)))
        return false;
    check->branch = *words.operands && !names_target(tree, *words.operands)
                        ? g_strdup(*words.operands++)
                        : commits_default_branch(tree, error);
    check->changes = overlay_new();
    if (!check->branch || !(check->base = commit_find_merge_base(tree, check->branch, error)) ||
        !overlay_add_changes(check->changes, tree, error) ||
        !(check->runner = revision_runner_new(runner, tree, words, false, error)))
        return false;
    g_free(check->head->revision);
    check->head->revision =
        revision_of_commit(check->head->id, g_hash_table_size(check->changes) > 0);
    check->pair.runner = check->runner;
    check->pair.has_same_code =
        strcmp(check->base->id, check->head->id) == 0 && g_hash_table_size(check->changes) == 0;
    choose_checkouts(check);
    return true;
}

static RevisionRun *measure_side(Check *check, Side side, GError **error)
{
    check->runner->base.observer->set_stage(side == SIDE_BEFORE ? "the base: " : "the work tree: ");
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
    g_autofree char *files = timing_digest_files(pair->sides[SIDE_AFTER]);
    if ((pair->has_same_code || remembered_has_files(earlier, files)) &&
        (check->remembered = remembered_read_if_equal(earlier, pair->sides[SIDE_AFTER]->rows)))
        return true;
    const RevisionRun *base = measure_side(check, SIDE_BEFORE, error);
    if (!base)
        return false;
    g_autoptr(Results) first_rows = g_ptr_array_copy(base->rows, result_copy_item, NULL);
    g_autofree char *base_files = timing_digest_files(base);
    if (!revision_pair_confirm(pair, error) ||
        (!pair->has_same_code &&
         !revision_pair_time(pair, (TimingRequest){.wants_causes = true}, error)) ||
        !data_causes_profile(pair, error) || !(pair->accepted = accepted_rises_new(pair, error)))
        return false;
    if (pair->older_has_failed)
        revision_tell_lines(check->runner, "the base",
                            base->prepared.failures->len > 0 ? base->prepared.failures
                                                             : base->messages);
    g_autofree char *path = find_remembered(check, check->checkouts[SIDE_BEFORE]);
    return pair->older_has_failed || pair->removed->len > 0 ||
           remembered_write(path, first_rows, base_files, error);
}

bool check_measure(Check *check, Runner runner, TargetWords words, GError **error)
{
    return start(check, runner, words, error) && measure_work_tree(check, error) &&
           measure_base(check, error);
}

#include "workflow/bisect_results.h"

#include "model/rows/revision.h"

/* A merge is named beside the commits of its branch if they leave so much of its rise. */
enum { SHARE_LEFT_TO_MERGE = 4 };

static void free_result(void *data)
{
    BisectResult *result = data;
    comparison_free(result->comparison);
    g_string_free(result->note, TRUE);
    g_free(result);
}

static void free_bisection(void *data)
{
    bisection_free(data);
}

static bool compare(BisectResult *result, GError **error)
{
    const SearchRules *rules = result->bisection->rules;
    comparison_free(result->comparison);
    result->comparison = commit_search_compare(result->search, rules->gate, result->compared,
                                               rules->profiles, error);
    return result->comparison != NULL;
}

/* The count that the search followed, if the commit makes it regress; else the one that tells most.
 */
static void choose_change(BisectResult *result, Suspect suspect)
{
    const Comparison *comparison = result->comparison;
    const Rise *rise = suspect.rise;
    const Change *followed =
        comparison_find_change(comparison, result->search->name, rise->phase, rise->metric);
    g_autoptr(GPtrArray) main = comparison_main_outcomes(comparison);
    Culprit *culprit = &result->culprit;
    culprit->outcome = main->pdata[0];
    result->change = *outcome_main_change(culprit->outcome);
    for (size_t i = 0;
         followed && followed->verdict == VERDICT_REGRESSION && i < comparison->outcomes->len; i++)
        if (strcmp(g_array_index(comparison->outcomes, Outcome, i).after->phase, rise->phase) ==
            0) {
            culprit->outcome = &g_array_index(comparison->outcomes, Outcome, i);
            result->change = *followed;
        }
    culprit->change = &result->change;
    culprit->rise =
        (CulpritRise){rise->phase, rise->metric, rise->before, rise->after, rise->is_first};
    culprit->left = suspect.left;
    /* Two pairs of times agree in their ratios, and not in their lengths. */
    if (suspect.left == NO_NUMBER && followed && followed->before > 0 &&
        result->compared.good == result->found.good)
        culprit->left = MIN(rise->after - rise->before,
                            (int64_t)((double)rise->before / (double)followed->before *
                                      (double)(followed->after - followed->before)));
}

static bool add_result(BisectResults *all, const Bisection *bisection, const CommitSearch *search,
                       Suspect suspect, GError **error)
{
    BisectRange range = suspect.range;
    BisectResult *result = g_new(BisectResult, 1);
    *result = (BisectResult){.bisection = bisection,
                             .search = search,
                             .rise = suspect.rise,
                             .found = range,
                             .compared = range,
                             .note = g_string_new("")};
    g_ptr_array_add(all->results, result);
    size_t skipped = range.bad - range.good - 1;
    if (skipped > 0)
        g_string_append_printf(
            result->note,
            "It may also be %s%zu commit%s before it, from %s on, which did not build or run. ",
            skipped > 1 ? "one of the " : "the ", skipped, number_plural(skipped),
            bisection_name(bisection, range.good + 1));
    if (!compare(result, error))
        return false;
    if (result->comparison->regressed == 0) {
        result->compared.good = 0;
        g_string_append_printf(result->note,
                               "The rise is spread over several commits: this one only takes it "
                               "past the limit, and the counts are those since %s. ",
                               bisection_name(bisection, 0));
        if (!compare(result, error))
            return false;
    }
    const Commit *commit = bisection_commit(bisection, range.bad);
    result->culprit =
        (Culprit){commit->revision, commit->subject, commit->author,
                  bisection_commit(bisection, result->compared.good)->revision, .note = ""};
    choose_change(result, suspect);
    g_autofree char *problem = NULL;
    if (commit_accepts(commit, search->name, &problem) && result->compared.good == range.good)
        result->change.verdict = VERDICT_ACCEPTED;
    if (problem)
        bisection->runner->base.observer->message(problem);
    return true;
}

static const Commit *commit_of(const BisectResult *result)
{
    return bisection_commit(result->bisection, result->found.bad);
}

static bool has_branch(const BisectResult *result)
{
    return commit_of(result)->merged && result->compared.good == result->found.good &&
           result->change.verdict != VERDICT_ACCEPTED;
}

/* What the merge brings in that none of `known` has, from the commit where its branch left them. */
static GPtrArray *list_branch(const char *tree, const Commit *merge, const GPtrArray *known)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, merge->merged);
    for (size_t i = 0; i < known->len; i++) {
        g_autofree char *excluded = g_strconcat("^", known->pdata[i], NULL);
        g_strv_builder_add(builder, excluded);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    GPtrArray *commits = commits_walk(tree, false, (const char *const *)names);
    const char *start =
        commits && commits->len > 0 ? ((const Commit *)commits->pdata[0])->parent : NULL;
    Commit *first = start ? commit_find(tree, start, NULL) : NULL;
    if (first)
        g_ptr_array_insert(commits, 0, first);
    return commits;
}

/* Gives the merge's part in the rise to the commits of its branch. True if enough is left for it.
 */
static bool hand_over(BisectResult *merge, const GPtrArray *inner)
{
    Culprit *outer = &merge->culprit;
    const Change *own = comparison_find_change(merge->comparison, merge->search->name,
                                               outer->rise.phase, outer->rise.metric);
    double explained = 0;
    bool has_any = false;
    for (size_t i = 0; i < inner->len; i++) {
        BisectResult *result = inner->pdata[i];
        Culprit *culprit = &result->culprit;
        if (strcmp(result->search->name, merge->search->name) != 0 ||
            !culprit_rises_are_of_one_count(culprit->rise, outer->rise))
            continue;
        has_any = true;
        const Change *change = comparison_find_change(result->comparison, result->search->name,
                                                      outer->rise.phase, outer->rise.metric);
        int64_t part = !change ? 0 : change->after - change->before;
        if (culprit->left != NO_NUMBER)
            part = culprit->left;
        double share =
            own && own->after > own->before ? (double)part / (double)(own->after - own->before) : 0;
        share = CLAMP(share, 0, 1 - explained);
        explained += share;
        culprit->rise = outer->rise;
        culprit->left =
            outer->left == NO_NUMBER ? NO_NUMBER : (int64_t)(share * (double)outer->left);
        if (!strstr(result->note->str, "It came in with"))
            g_string_append_printf(result->note, "It came in with the merge %s. ",
                                   revision_for_people(outer->revision));
    }
    if (outer->left != NO_NUMBER)
        outer->left = (int64_t)((1 - explained) * (double)outer->left);
    g_string_append(
        merge->note,
        has_any ? "It is a merge, and the commits of its branch explain only a part of its rise. "
                : "It is a merge, and its branch alone shows no such rise. ");
    return 1 - explained >= 1.0 / SHARE_LEFT_TO_MERGE;
}

static bool add_results(BisectResults *all, const Bisection *bisection, GPtrArray *known,
                        GError **error);

static void add_wanted(GHashTable *names, const BisectResult *merge)
{
    GPtrArray *rises = g_hash_table_lookup(names, merge->search->name);
    if (!rises)
        g_hash_table_insert(names, merge->search->name, rises = g_ptr_array_new());
    g_ptr_array_add(rises, (void *)merge->rise);
}

/* Takes the results for one merge from `merges`, and adds what is to be said of it to `all`. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as merges nest
static bool enter_merge(BisectResults *all, GPtrArray *merges, GPtrArray *known, GError **error)
{
    const BisectResult *first = merges->pdata[0];
    const Bisection *outer = first->bisection;
    const Commit *merge = commit_of(first);
    g_autoptr(GHashTable) names =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(free_result);
    for (guint i = merges->len; i-- > 0;)
        if (commit_of(merges->pdata[i]) == merge) {
            add_wanted(names, merges->pdata[i]);
            g_ptr_array_add(own, g_ptr_array_steal_index(merges, i));
        }
    g_ptr_array_add(known, merge->parent);
    g_autoptr(GPtrArray) commits = list_branch(outer->runner->project->tree, merge, known);
    g_autoptr(GError) problem = NULL;
    Bisection *branch = commits && commits->len > 1
                            ? bisection_run(outer->runner, outer->rules, commits, names, &problem)
                            : NULL;
    g_autoptr(GPtrArray) before = g_steal_pointer(&all->results);
    all->results = g_ptr_array_new_with_free_func(free_result);
    if (branch)
        g_ptr_array_add(all->branches, branch);
    bool is_done = outer->runner->base.interrupt->signal == 0 &&
                   (!branch || add_results(all, branch, known, error));
    g_ptr_array_remove_index(known, known->len - 1);
    /* A branch that merges the main line brings in nothing of its own. */
    bool is_known = commits && commits->len == 0 && known->len > 0;
    while (is_done && !is_known && own->len > 0) {
        BisectResult *result = g_ptr_array_steal_index(own, own->len - 1);
        if (!branch)
            g_string_append_printf(result->note,
                                   "It is a merge, whose branch cannot be searched%s%s. ",
                                   problem ? ": " : "", problem ? problem->message : "");
        if (!branch || hand_over(result, all->results))
            g_ptr_array_add(before, result);
        else
            free_result(result);
    }
    g_ptr_array_extend_and_steal(before, all->results);
    all->results = g_steal_pointer(&before);
    return is_done;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as merges nest
static bool add_results(BisectResults *all, const Bisection *bisection, GPtrArray *known,
                        GError **error)
{
    all->commit_count += bisection->commits->len - (known->len > 0);
    all->tried_count += bisection->tried_count - (known->len > 0);
    g_autoptr(GPtrArray) merges = g_ptr_array_new_with_free_func(free_result);
    for (size_t i = 0; i < bisection->searches->len; i++) {
        const CommitSearch *search = bisection->searches->pdata[i];
        for (size_t j = 0; j < search->suspects->len; j++) {
            if (!add_result(all, bisection, search, g_array_index(search->suspects, Suspect, j),
                            error))
                return false;
            if (has_branch(all->results->pdata[all->results->len - 1]))
                g_ptr_array_add(merges,
                                g_ptr_array_steal_index(all->results, all->results->len - 1));
        }
    }
    while (merges->len > 0)
        if (!enter_merge(all, merges, known, error))
            return false;
    return true;
}

BisectResults *bisect_results_new(const Bisection *bisection, GError **error)
{
    g_autoptr(BisectResults) all = g_new(BisectResults, 1);
    *all = (BisectResults){g_ptr_array_new_with_free_func(free_result),
                           .branches = g_ptr_array_new_with_free_func(free_bisection)};
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    if (!add_results(all, bisection, known, error))
        return NULL;
    for (size_t i = 0; i < all->results->len; i++) {
        BisectResult *result = all->results->pdata[i];
        result->culprit.note = g_strchomp(result->note->str);
    }
    return g_steal_pointer(&all);
}

void bisect_results_free(BisectResults *results)
{
    if (!results)
        return;
    g_ptr_array_unref(results->results);
    g_ptr_array_unref(results->branches);
    g_free(results);
}

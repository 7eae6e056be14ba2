#include "workflow/bisection.h"

#include "analysis/results/compare_report.h"
#include "analysis/results/sample.h"
#include "model/rows/revision.h"
#include "run/git/undoing.h"
#include "workflow/revision_failures.h"
#include "workflow/revision_pair.h"
#include "workflow/time_culprits.h"

enum { MOST_UNDOERS = 4 };

GPtrArray *bisection_list_commits(const char *tree, const char *good_name, const char *bad_name,
                                  GError **error)
{
    g_autoptr(Commit) good = commit_find(tree, good_name, error);
    g_autoptr(Commit) bad = good ? commit_find(tree, bad_name, error) : NULL;
    if (!bad || !commits_check_order(tree, good, bad, error))
        return NULL;
    g_autofree char *range = g_strconcat(good->id, "..", bad->id, NULL);
    GPtrArray *commits = commits_list(tree, range, error);
    if (commits)
        g_ptr_array_insert(commits, 0, g_steal_pointer(&good));
    return commits;
}

const Commit *bisection_commit(const Bisection *bisection, size_t index)
{
    return bisection->commits->pdata[index];
}

const char *bisection_name(const Bisection *bisection, size_t index)
{
    return revision_for_people(bisection_commit(bisection, index)->revision);
}

static bool wants(const char *benchmark, void *context)
{
    const Bisection *bisection = context;
    const CommitSearch *search = g_hash_table_lookup(bisection->by_name, benchmark);
    if (bisection->tried_count < SIDE_COUNT)
        return !bisection->names || g_hash_table_contains(bisection->names, benchmark);
    return search && commit_search_needs(search, bisection->current);
}

static void add_search(Bisection *bisection, const char *name)
{
    CommitSearch *search = commit_search_new(name, bisection->commits->len);
    search->wanted = bisection->names ? g_hash_table_lookup(bisection->names, name) : NULL;
    g_ptr_array_add(bisection->searches, search);
    g_hash_table_insert(bisection->by_name, search->name, search);
}

/* GOOD has a checkout of its own, so that it can run in turn with any other. */
static RevisionRun *measure_commit(Bisection *bisection, size_t index, GError **error)
{
    bisection->current = index;
    Revision revision = {bisection_commit(bisection, index), NULL,
                         index > 0 ? CHECKOUT_B : CHECKOUT_A};
    RevisionRun *run = revision_run(
        bisection->runner,
        &(RevisionRequest){revision, bisection->runner->scratch, wants, bisection}, error);
    bisection->tried_count++;
    return run;
}

/* Keeps the rows of the benchmarks whose runs were all ok. */
static void keep_rows(Bisection *bisection, size_t index, const RevisionRun *run)
{
    for (size_t i = 0; i < run->rows->len; i++) {
        const Result *row = run->rows->pdata[i];
        CommitSearch *search = g_hash_table_lookup(bisection->by_name, row->benchmark);
        if (!search->rows[index])
            search->rows[index] = results_new();
        g_ptr_array_add(search->rows[index], result_copy(row));
    }
    for (size_t i = 0; i < bisection->searches->len; i++) {
        Results **rows = &((CommitSearch *)bisection->searches->pdata[i])->rows[index];
        if (*rows && sample_status(*rows) != STATUS_OK)
            g_clear_pointer(rows, g_ptr_array_unref);
    }
}

static void keep_timings(Bisection *bisection, size_t index, Timings *timings)
{
    g_ptr_array_add(bisection->timings, timings);
    for (size_t i = 0; i < bisection->searches->len; i++)
        ((CommitSearch *)bisection->searches->pdata[i])->timings[index] = timings;
}

static RevisionRun *measure_end(Bisection *bisection, size_t index, GError **error)
{
    bisection->runner->base.observer->set_stage(index > 0 ? "the bad commit: "
                                                          : "the good commit: ");
    g_autoptr(RevisionRun) run = measure_commit(bisection, index, error);
    if (!run)
        return NULL;
    revision_run_explain(bisection->runner, run, bisection_name(bisection, index));
    if (run->prepared.failures->len > 0)
        error_set(error, "%s does not build; both ends of the range must",
                  bisection_name(bisection, index));
    else if (index > 0 && !run->has_match)
        error_set(error, NO_NAME_MATCHES);
    return *error ? NULL : g_steal_pointer(&run);
}

/* Says what keeps a benchmark that ran at both ends from being judged. */
static bool explain_ends(Bisection *bisection, const RevisionPair *ends, GError **error)
{
    g_autoptr(Comparison) comparison = revision_pair_compare(ends, NULL, error);
    if (!comparison)
        return false;
    for (size_t i = 0; i < comparison->missing->len; i++) {
        const Missing *entry = &g_array_index(comparison->missing, Missing, i);
        g_autofree char *message =
            g_strdup_printf("%s: failed: %s", entry->row->benchmark, entry->reason);
        if (g_str_has_prefix(entry->reason, "HTTP"))
            bisection->runner->base.observer->message(message);
    }
    g_autofree char *setups = comparison_describe_setups(comparison);
    if (comparison->risen_with_setup > 0)
        bisection->runner->base.observer->message(setups);
    bisection->has_failure = comparison->has_failure;
    bisection->has_gap =
        comparison->risen_with_setup > 0 || ends->older_has_failed || ends->has_unsettled_server;
    return comparison->compared > 0 || comparison->has_failure ||
           error_set(error,
                     "%s can run none of the benchmarks; name a later commit, or give it their "
                     "files with --copy",
                     bisection_name(bisection, 0));
}

/* BAD comes first, as it has the benchmarks that are asked about. */
static bool measure_ends(Bisection *bisection, GError **error)
{
    size_t last = bisection->commits->len - 1;
    g_auto(RevisionPair) ends = {.runner = bisection->runner};
    const RevisionRun *bad = ends.sides[SIDE_AFTER] = measure_end(bisection, last, error);
    const RevisionRun *good = ends.sides[SIDE_BEFORE] =
        bad ? measure_end(bisection, 0, error) : NULL;
    bool saves = settings_find(bisection->runner->gate->settings, KEY_output) != NULL;
    if (!good || !revision_pair_confirm(&ends, error) ||
        !revision_pair_time(&ends, (TimingRequest){.wants_gains = saves}, error) ||
        !explain_ends(bisection, &ends, error))
        return false;
    for (size_t i = 0; i < bad->plan->benchmarks->len; i++)
        add_search(bisection,
                   ((const Benchmark *)bad->plan->benchmarks->pdata[i])->blank_row->benchmark);
    keep_rows(bisection, last, bad);
    keep_rows(bisection, 0, good);
    keep_timings(bisection, last, g_steal_pointer(&ends.timings));
    bisection->good = g_steal_pointer(&ends.sides[SIDE_BEFORE]);
    bisection->unrepeatable = g_steal_pointer(&ends.unrepeatable);
    for (size_t i = 0; i < bisection->searches->len; i++)
        if (!commit_search_judge(bisection->searches->pdata[i], bisection->rules, last, error))
            return false;
    return true;
}

static char **find_undoers(const Bisection *bisection, size_t index)
{
    char **ids = g_hash_table_lookup(bisection->undoers, GSIZE_TO_POINTER(index));
    if (!ids) {
        ids = undoing_list_commits(
            bisection->runner->project->tree, bisection_commit(bisection, index),
            bisection_commit(bisection, bisection->commits->len - 1), MOST_UNDOERS);
        g_hash_table_insert(bisection->undoers, GSIZE_TO_POINTER(index), ids);
    }
    return ids;
}

/* A regression that went and came again leaves no trace in the counts of the commits around that.
 */
static void doubt_suspects(const Bisection *bisection, CommitSearch *search)
{
    for (size_t i = 0; i < search->suspects->len; i++) {
        size_t suspect = g_array_index(search->suspects, Suspect, i).range.bad;
        const char *const *ids = (const char *const *)find_undoers(bisection, suspect);
        for (size_t later = suspect + 1; *ids && later + 1 < search->count; later++)
            if (search->findings[later] == FINDING_NONE &&
                g_strv_contains(ids, bisection_commit(bisection, later)->id))
                g_array_append_vals(search->open, &(BisectRange){later - 1, later + 1}, 1);
    }
}

/* 0 if every search has ended. */
static size_t pick_next(const Bisection *bisection, size_t *steps_left)
{
    size_t next = 0;
    g_autoptr(GHashTable) ranges = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < bisection->searches->len; i++) {
        CommitSearch *search = bisection->searches->pdata[i];
        if (search->open->len == 0)
            doubt_suspects(bisection, search);
        for (size_t j = 0; j < search->open->len; j++) {
            BisectRange range = g_array_index(search->open, BisectRange, j);
            size_t own = bisect_next(search->findings, range);
            if (g_hash_table_add(ranges, GSIZE_TO_POINTER(own)))
                *steps_left += g_bit_storage(range.bad - range.good - 1);
            next = next != 0 ? next : own;
        }
    }
    return next;
}

static bool narrow(Bisection *bisection, int64_t started_us, GError **error)
{
    for (size_t steps_left = 0, index; (index = pick_next(bisection, &steps_left)) != 0;
         steps_left = 0) {
        size_t done = bisection->tried_count;
        g_autofree char *left =
            progress_time_left(g_get_monotonic_time() - started_us, done, done + steps_left);
        g_autofree char *stage =
            g_strdup_printf("step %zu of about %zu%s: ", done + 1, done + steps_left, left);
        bisection->runner->base.observer->set_stage(stage);
        g_autoptr(RevisionRun) run = measure_commit(bisection, index, error);
        TimingRequest request = {(RevisionRun *[]){bisection->good, run},
                                 .unrepeatable = bisection->unrepeatable};
        Timings *timings = run ? time_sides(bisection->runner, request, error) : NULL;
        if (!timings)
            return false;
        keep_rows(bisection, index, run);
        keep_timings(bisection, index, timings);
        for (size_t i = 0; i < bisection->searches->len; i++)
            if (commit_search_needs(bisection->searches->pdata[i], index) &&
                !commit_search_judge(bisection->searches->pdata[i], bisection->rules, index, error))
                return false;
    }
    return true;
}

static void free_timings(void *timings)
{
    timings_free(timings);
}

Bisection *bisection_run(const RevisionRunner *runner, const SearchRules *rules, GPtrArray *commits,
                         GHashTable *names, GError **error)
{
    g_autoptr(Bisection) bisection = g_new(Bisection, 1);
    *bisection =
        (Bisection){runner,
                    rules,
                    names ? g_hash_table_ref(names) : NULL,
                    g_ptr_array_ref(commits),
                    g_ptr_array_new_with_free_func(commit_search_free),
                    .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                    .timings = g_ptr_array_new_with_free_func(free_timings),
                    .undoers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev)};
    int64_t started_us = g_get_monotonic_time();
    return measure_ends(bisection, error) && narrow(bisection, started_us, error) &&
                   time_culprits(bisection, error)
               ? g_steal_pointer(&bisection)
               : NULL;
}

void bisection_free(Bisection *bisection)
{
    if (!bisection)
        return;
    g_clear_pointer(&bisection->names, g_hash_table_unref);
    g_ptr_array_unref(bisection->commits);
    g_hash_table_unref(bisection->undoers);
    g_hash_table_unref(bisection->by_name);
    g_ptr_array_unref(bisection->searches);
    g_ptr_array_unref(bisection->timings);
    g_clear_pointer(&bisection->unrepeatable, g_hash_table_unref);
    revision_run_free(bisection->good);
    g_free(bisection);
}

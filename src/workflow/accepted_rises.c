#include "workflow/accepted_rises.h"

#include "model/rows/revision.h"
#include "workflow/revision_failures.h"

typedef struct {
    const Commit *commit;
    Commit *parent;
    GHashTable *names; /* of the regressed benchmarks that it accepts */
    bool is_all;       /* that there is between the two sides */
    RevisionPair pair;
    Comparison *comparison; /* with its parent, or NULL */
} Accepter;

typedef struct {
    CommitSource source;
    GPtrArray *commits, *accepters;
} AcceptedRises;

static void free_accepter(void *data)
{
    Accepter *accepter = data;
    comparison_free(accepter->comparison);
    revision_pair_clear(&accepter->pair);
    g_hash_table_unref(accepter->names);
    commit_free(accepter->parent);
    g_free(accepter);
}

/* Two pairs of times agree in their ratios, and not in their lengths. */
static int64_t find_rise(const Accepter *accepter, const AcceptQuery *query)
{
    const Change *own = accepter->comparison
                            ? comparison_find_change(accepter->comparison, query->benchmark,
                                                     query->phase, query->change->metric)
                            : NULL;
    if (!own)
        return 0;
    int64_t rise = number_difference(own->before, own->after);
    return metric_find(own->metric) == METRIC_time_us && own->before > 0
               ? (int64_t)((double)rise / (double)own->before * (double)query->change->before)
               : rise;
}

static Acceptance find_acceptance(const AcceptQuery *query, void *context)
{
    const AcceptedRises *rises = context;
    Acceptance found = {NULL, 0, 0};
    for (size_t i = 0; i < rises->accepters->len; i++) {
        const Accepter *accepter = rises->accepters->pdata[i];
        if (!g_hash_table_contains(accepter->names, query->benchmark))
            continue;
        found.revision = accepter->commit->revision;
        found.rise = accepter->is_all
                         ? NO_NUMBER
                         : number_add_saturating(found.rise, find_rise(accepter, query));
    }
    return found;
}

static bool is_among(const char *benchmark, void *names)
{
    return g_hash_table_contains(names, benchmark);
}

static bool measure_beside_parent(Accepter *accepter, const RevisionPair *whole, bool asks_clock,
                                  GError **error)
{
    const RevisionRunner *runner = accepter->pair.runner = whole->runner;
    if (!(accepter->parent = commit_find(runner->project->tree, accepter->commit->parent, error)))
        return false;
    runner->base.observer->set_stage("the accepting commit: ");
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Revision revision = {side == SIDE_BEFORE ? accepter->parent : accepter->commit, NULL,
                             whole->sides[side]->revision.checkout};
        const RevisionRun *run = accepter->pair.sides[side] = revision_run(
            runner, &(RevisionRequest){revision, runner->scratch, is_among, accepter->names},
            error);
        if (!run)
            return false;
        revision_run_explain(runner, run, revision_for_people(revision.commit->revision));
        if (run->prepared.failures->len > 0)
            return true;
    }
    return revision_pair_confirm(&accepter->pair, error) &&
           (!asks_clock || revision_pair_time(&accepter->pair, (TimingRequest){0}, error)) &&
           (accepter->comparison = revision_pair_compare(&accepter->pair, NULL, error)) != NULL;
}

static bool add_commit(AcceptedRises *rises, const Commit *commit, const RevisionPair *pair,
                       const Comparison *comparison, GError **error)
{
    Accepter *accepter = g_new(Accepter, 1);
    *accepter = (Accepter){
        commit, .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .is_all = !revision_is_dirty(pair->sides[SIDE_AFTER]->revision.commit->revision)};
    g_ptr_array_add(rises->accepters, accepter);
    for (size_t i = 0; i < rises->commits->len; i++)
        accepter->is_all &= rises->commits->pdata[i] == commit ||
                            ((const Commit *)rises->commits->pdata[i])->merged;
    g_autofree char *problem = NULL;
    bool asks_clock = false;
    for (size_t i = 0; i < comparison->outcomes->len; i++) {
        const Outcome *outcome = &g_array_index(comparison->outcomes, Outcome, i);
        if (!outcome_has_rise(outcome, VERDICT_REGRESSION) ||
            !commit_accepts(commit, outcome->after->benchmark, &problem))
            continue;
        g_hash_table_add(accepter->names, g_strdup(outcome->after->benchmark));
        asks_clock |= outcome->timing && outcome->timing->finding == CLOCK_SLOWER;
    }
    if (problem)
        pair->runner->base.observer->message(problem);
    return accepter->is_all || g_hash_table_size(accepter->names) == 0 ||
           measure_beside_parent(accepter, pair, asks_clock, error);
}

CommitSource *accepted_rises_new(const RevisionPair *pair, GError **error)
{
    g_autoptr(Comparison) comparison = revision_pair_compare(pair, NULL, error);
    if (!comparison)
        return NULL;
    g_autofree char *base = g_strconcat("^", pair->sides[SIDE_BEFORE]->revision.commit->id, NULL);
    const char *head = pair->sides[SIDE_AFTER]->revision.commit->id;
    AcceptedRises *rises = g_new(AcceptedRises, 1);
    *rises = (AcceptedRises){{find_acceptance, NULL, rises, NULL},
                             comparison->regressed > 0 ? commits_walk(pair->runner->project->tree,
                                                                      true, NAMES(head, base))
                                                       : NULL,
                             g_ptr_array_new_with_free_func(free_accepter)};
    for (size_t i = 0; rises->commits && i < rises->commits->len; i++) {
        const Commit *commit = rises->commits->pdata[i];
        if (*commit->accepted && commit->parent &&
            !add_commit(rises, commit, pair, comparison, error)) {
            accepted_rises_free(&rises->source);
            return NULL;
        }
    }
    return &rises->source;
}

void accepted_rises_free(CommitSource *source)
{
    AcceptedRises *rises = source ? source->context : NULL;
    if (!rises)
        return;
    g_ptr_array_unref(rises->accepters);
    g_clear_pointer(&rises->commits, g_ptr_array_unref);
    g_free(rises);
}

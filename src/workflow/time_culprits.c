#include "workflow/time_culprits.h"

#include "workflow/revision_pair.h"

static bool needs_culprit_timed(const CommitSearch *search)
{
    bool is_suspect = false;
    for (size_t i = 0; i < search->suspects->len; i++)
        is_suspect |= g_array_index(search->suspects, Suspect, i).range.bad ==
                      commit_search_range(search).bad;
    if (!is_suspect || search->culprit_timings)
        return false;
    const Timings *timings = search->timings[commit_search_range(search).bad];
    for (size_t i = 0; i < timings->parts->len; i++) {
        const Timing *timing = timings->parts->pdata[i];
        if (timing->finding == CLOCK_SLOWER && strcmp(timing->benchmark, search->name) == 0)
            return true;
    }
    return false;
}

typedef struct {
    const Bisection *bisection;
    BisectRange range;
} Question;

static bool has_culprit(const char *benchmark, void *context)
{
    const Question *question = context;
    const CommitSearch *search = g_hash_table_lookup(question->bisection->by_name, benchmark);
    return search && needs_culprit_timed(search) &&
           commit_search_range(search).bad == question->range.bad &&
           commit_search_range(search).good == question->range.good;
}

/* A slowdown has its size and its cause beside the commit before it, which must be built again. */
static bool time_culprit(Bisection *bisection, BisectRange range, GError **error)
{
    const RevisionRunner *runner = bisection->runner;
    runner->base.observer->set_stage("the guilty commit: ");
    Question question = {bisection, range};
    g_auto(RevisionPair) pair = {.runner = runner};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Revision revision = {
            bisection_commit(bisection, side == SIDE_BEFORE ? range.good : range.bad), NULL,
            side == SIDE_BEFORE ? CHECKOUT_A : CHECKOUT_B};
        RevisionRequest request = {revision, runner->scratch, has_culprit, &question};
        if (!(pair.sides[side] = revision_run(runner, &request, error)))
            return false;
    }
    if (!revision_pair_time(&pair, (TimingRequest){.wants_causes = true}, error))
        return false;
    for (size_t i = 0; i < bisection->searches->len; i++) {
        CommitSearch *search = bisection->searches->pdata[i];
        if (has_culprit(search->name, &question))
            search->culprit_timings = pair.timings;
    }
    g_ptr_array_add(bisection->timings, g_steal_pointer(&pair.timings));
    return true;
}

bool time_culprits(Bisection *bisection, GError **error)
{
    for (size_t i = 0; i < bisection->searches->len; i++) {
        const CommitSearch *search = bisection->searches->pdata[i];
        if (needs_culprit_timed(search) &&
            !time_culprit(bisection, commit_search_range(search), error))
            return false;
    }
    return true;
}

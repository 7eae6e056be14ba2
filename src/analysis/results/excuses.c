#include "analysis/results/excuses.h"

#include "analysis/results/moved_collections.h"
#include "analysis/results/sample.h"
#include "base/text.h"
#include "model/rows/revision.h"

/* Two pairs of times do not agree more closely. */
enum { TIME_PERCENT = 5, SHARE_OF_SLOWDOWN = 4 };

static Limit limit_of(const Comparer *comparer, const Outcome *outcome, const Change *change)
{
    Limit limit = limits_find(comparer->rules->limits, outcome->after->benchmark, change->metric);
    return comparer->pair.is_own_work ? metrics[metric_find(change->metric)].limit : limit;
}

static void add_note(Outcome *outcome, const char *note)
{
    if (!strstr(outcome->notes, note))
        text_replace(&outcome->notes,
                     g_strconcat(outcome->notes, *outcome->notes ? "; " : "", note, NULL));
}

static void excuse_collections(const Comparer *comparer, Outcome *outcome)
{
    const char *paths[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Results *whole = comparer_find_sample(comparer, side, outcome->after->benchmark, "");
        paths[side] = whole ? sample_first(whole)->profile : "";
    }
    Counts rise;
    if (!moved_collections_find(comparer->rules->profiles, paths, &comparer->pair,
                                outcome->after->phase, &rise))
        return;
    for (size_t i = 0; i < outcome->changes->len; i++) {
        Change *change = &g_array_index(outcome->changes, Change, i);
        if (change->verdict == VERDICT_REGRESSION &&
            moved_collections_explain(&comparer->pair, &rise, metric_find(change->metric),
                                      limit_of(comparer, outcome, change), change->before,
                                      change->after))
            change->verdict = VERDICT_NOISE;
    }
    add_note(outcome, MOVED_COLLECTION_NOTE);
}

static bool covers(const Comparer *comparer, const Outcome *outcome, const Change *change,
                   int64_t rise)
{
    MetricId id = metric_find(change->metric);
    int64_t level = number_add_saturating(change->before, MAX(rise, 0));
    if (rise == NO_NUMBER ||
        (id == METRIC_time_us && rise > 0 &&
         change->after - level <= MAX(change->before / 100 * TIME_PERCENT,
                                      (change->after - change->before) / SHARE_OF_SLOWDOWN)))
        return true;
    return id != METRIC_time_us &&
           gate_judge(&comparer->pair, id, limit_of(comparer, outcome, change), level,
                      change->after) != VERDICT_REGRESSION;
}

static void accept(const Comparer *comparer, Outcome *outcome, Change *change)
{
    const CommitSource *commits = comparer->rules->commits;
    Acceptance found = commits->find_acceptance(
        &(AcceptQuery){outcome->after->benchmark,
                       outcome->after->phase,
                       {outcome->before->revision, outcome->after->revision},
                       change},
        commits->context);
    if (!found.revision)
        return;
    change->verdict =
        covers(comparer, outcome, change, found.rise) ? VERDICT_ACCEPTED : VERDICT_REGRESSION;
    if (!outcome->acceptance || change->verdict == VERDICT_REGRESSION) {
        g_autofree char *note = change->verdict == VERDICT_ACCEPTED
                                    ? acceptance_describe(found)
                                    : g_strdup_printf("%s accepts only its own rise",
                                                      revision_for_people(found.revision));
        outcome->acceptance = g_string_chunk_insert_const(comparer->comparison->strings, note);
    }
}

void excuses_apply(const Comparer *comparer, Outcome *outcome)
{
    if (outcome_has_rise(outcome, VERDICT_REGRESSION))
        excuse_collections(comparer, outcome);
    for (size_t i = 0; comparer->rules->commits && i < outcome->changes->len; i++)
        if (g_array_index(outcome->changes, Change, i).verdict == VERDICT_REGRESSION)
            accept(comparer, outcome, &g_array_index(outcome->changes, Change, i));
    if (outcome->acceptance)
        add_note(outcome, outcome->acceptance);
}

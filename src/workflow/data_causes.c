#include "workflow/data_causes.h"

#include "run/measure.h"
#include "run/revision/relocate.h"

static bool has_more_misses(const Outcome *outcome)
{
    for (size_t i = 0; i < outcome->changes->len; i++) {
        const Change *change = &g_array_index(outcome->changes, Change, i);
        MetricId id = metric_find(change->metric);
        if (change->verdict == VERDICT_REGRESSION &&
            (id == METRIC_data_l1_miss || id == METRIC_l2_miss))
            return true;
    }
    return false;
}

/* NULL if it cannot be had, which leaves the cause as it is. */
static Profile *profile_data(const RevisionRunner *runner, const RevisionRun *run, const char *name)
{
    const GPtrArray *benchmarks = run->plan->benchmarks;
    for (size_t i = 0; i < benchmarks->len; i++) {
        const Benchmark *counted = benchmarks->pdata[i];
        if (strcmp(counted->target->name, name) != 0 || counted->tool->driver != &driver_engine ||
            counted->tool->wants_data)
            continue;
        g_autoptr(GError) error = NULL;
        relocate_environment(runner->project, run->revision.checkout);
        g_autoptr(Benchmark) benchmark =
            plan_remake(run->plan, counted->target, REMAKE_DATA, &error);
        g_autoptr(Measurement) measurement =
            benchmark ? measure(benchmark, &(RunContext){NULL, runner->base.interrupt}, &error)
                      : NULL;
        return measurement && measurement_is_ok(measurement)
                   ? g_steal_pointer(&measurement->profile)
                   : NULL;
    }
    return NULL;
}

static bool profile_side(const RevisionRunner *runner, RevisionRun *run, const char *name,
                         GError **error)
{
    runner->base.observer->progress("finding the data");
    g_autoptr(Profile) profile = profile_data(runner, run, name);
    g_autofree char *path =
        profile ? revision_run_keep_profile(runner, run, profile, name, error) : NULL;
    for (size_t i = 0; path && i < run->rows->len; i++) {
        Result *old = run->rows->pdata[i];
        Result row = *old;
        if (strcmp(row.benchmark, name) != 0 || !*row.profile)
            continue;
        row.profile = path;
        run->rows->pdata[i] = result_copy(&row);
        g_free(old);
    }
    return path || !profile;
}

bool data_causes_profile(const RevisionPair *pair, GError **error)
{
    g_autoptr(Comparison) comparison = revision_pair_compare(pair, NULL, error);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; comparison && i < comparison->outcomes->len; i++) {
        const Outcome *outcome = &g_array_index(comparison->outcomes, Outcome, i);
        if (has_more_misses(outcome))
            g_hash_table_add(names, g_strdup(outcome->after->benchmark));
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (!profile_side(pair->runner, pair->sides[side], name, error))
                return false;
    return comparison != NULL;
}

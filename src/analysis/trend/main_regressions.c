#include "analysis/trend/main_regressions.h"

#include "analysis/results/change.h"

static const BatchPoint *end_of(const Regression *regression)
{
    return change_end(regression->track, regression->change);
}

static int compare_latest_first(const void *left, const void *right)
{
    return batch_order_compare(end_of(right)->order, end_of(left)->order);
}

static bool has_cause(const Change *change)
{
    return change->causes && change->causes->len > 0;
}

/* Predicted cycles speak for the simulated counts, unless only those have a cause. */
static bool speaks_for(const Change *change, const Change *other)
{
    MetricId id = metric_find(other->metric);
    return metric_find(change->metric) == METRIC_predicted_cycles && id < METRIC_COUNT &&
           (metrics[id].kind == METRIC_KIND_COUNT || metrics[id].kind == METRIC_KIND_DERIVED) &&
           (has_cause(change) || !has_cause(other));
}

static Change as_change(const Regression *regression)
{
    Change change = change_of_trend(regression->change);
    if (regression->is_whole_size) {
        change.before = regression->change->best;
        change.after = number_add_saturating(change.before, regression->change->excess);
    }
    return change;
}

/* `worst` may be NULL. Otherwise the count that gives a benchmark its size comes first, so that its
 * parts add up. */
static bool tells_more(const Regression *regression, const Regression *other, GHashTable *worst)
{
    Change first = as_change(regression);
    Change second = as_change(other);
    const Regression *main =
        worst ? g_hash_table_lookup(worst, regression->track->benchmark) : NULL;
    if (regression_stands(regression) != regression_stands(other))
        return regression_stands(regression);
    if (main && (regression->change->series == main->change->series) !=
                    (other->change->series == main->change->series))
        return regression->change->series == main->change->series;
    return speaks_for(&first, &second) ||
           (!speaks_for(&second, &first) && change_tells_more(&first, &second));
}

void regressions_find_worst(const GArray *regressions, GHashTable *worst)
{
    for (size_t i = 0; i < regressions->len; i++) {
        Regression next = *regression_at(regressions, i);
        next.is_whole_size = true;
        const Regression *rival = g_hash_table_lookup(worst, next.track->benchmark);
        bool has_same_size = rival && rival->change->series == next.change->series &&
                             rival->change->excess == next.change->excess;
        if (regression_stands(&next) &&
            (!rival || (has_same_size ? next.change->left > rival->change->left
                                      : tells_more(&next, rival, NULL))))
            g_hash_table_insert(worst, (void *)next.track->benchmark,
                                g_memdup2(&next, sizeof next));
    }
}

static const BatchPoint *start_of(const Regression *regression)
{
    return track_point(regression->track, regression->change->start);
}

static int compare_earliest_start_first(const void *left, const void *right)
{
    return batch_order_compare(start_of(*(const Regression *const *)left)->order,
                               start_of(*(const Regression *const *)right)->order);
}

static char *benchmark_and_machine(const Regression *regression)
{
    const Result *setup = end_of(regression)->setup;
    const char *benchmark = regression->track->benchmark;
    return regression->has_own_series ? g_strjoin("\n", benchmark, setup->host, setup->label, NULL)
                                      : g_strdup(benchmark);
}

/* One drift starts and ends at other batches in each count and phase, so it is known by overlap. */
static void keep_main_drifts(GArray *regressions, GHashTable *worst)
{
    g_autoptr(GPtrArray) drifts = g_ptr_array_new();
    for (size_t i = 0; i < regressions->len; i++)
        if (trend_change_is_drift(regression_at(regressions, i)->change))
            g_ptr_array_add(drifts, &g_array_index(regressions, Regression, i));
    g_ptr_array_sort(drifts, compare_earliest_start_first);
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < drifts->len; i++) {
        Regression *next = drifts->pdata[i];
        char *key = benchmark_and_machine(next);
        Regression *last = g_hash_table_lookup(latest, key);
        bool overlaps = last && last->change->series != next->change->series &&
                        batch_order_compare(start_of(next)->order, end_of(last)->order) < 0;
        bool keeps_next = !overlaps || tells_more(next, last, worst);
        if (overlaps)
            g_hash_table_add(dropped, keeps_next ? last : next);
        g_hash_table_insert(latest, key, keeps_next ? next : last);
    }
    guint kept = 0;
    for (size_t i = 0; i < regressions->len; i++)
        if (!g_hash_table_contains(dropped, regression_at(regressions, i)))
            g_array_index(regressions, Regression, kept++) = *regression_at(regressions, i);
    g_array_set_size(regressions, kept);
}

/* The sort is stable, so one benchmark's regressions of one batch stay together. */
static void keep_main_of_each_batch(GArray *regressions, GHashTable *worst)
{
    g_array_sort(regressions, compare_latest_first);
    guint kept = 0;
    for (size_t i = 0; i < regressions->len; i++) {
        Regression next = *regression_at(regressions, i);
        Regression *last = kept > 0 ? &g_array_index(regressions, Regression, kept - 1) : NULL;
        if (!last || last->track->benchmark != next.track->benchmark ||
            compare_latest_first(last, &next) != 0)
            g_array_index(regressions, Regression, kept++) = next;
        else if (tells_more(&next, last, worst))
            *last = next;
    }
    g_array_set_size(regressions, kept);
}

void regressions_keep_main_ones(GArray *regressions, GHashTable *worst)
{
    keep_main_drifts(regressions, worst);
    keep_main_of_each_batch(regressions, worst);
}

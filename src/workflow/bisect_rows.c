#include "workflow/bisect_rows.h"

#include "analysis/results/sample.h"
#include "analysis/trend/clock_steps.h"

/* A run that only confirmed an end needs no row. */
static gboolean is_same_run(const void *left, const void *right)
{
    const Result *a = left;
    const Result *b = right;
    return strcmp(a->benchmark, b->benchmark) == 0 && strcmp(a->phase, b->phase) == 0 &&
           memcmp(&a->counts, &b->counts, sizeof a->counts) == 0;
}

static void add_counted_rows(const Results *counted, Results *rows)
{
    for (size_t i = 0; i < counted->len; i++) {
        Result row = *(const Result *)counted->pdata[i];
        row.profile = "";
        if (!g_ptr_array_find_with_equal_func(rows, &row, is_same_run, NULL))
            g_ptr_array_add(rows, result_copy(&row));
    }
}

/* One row of each phase, with the times of those in which the clock has found this. */
static void add_timed_rows(const Results *counted, const Timings *timings, ClockFinding finding,
                           Side side, const Outcome *explained, Results *rows)
{
    g_autoptr(GPtrArray) samples = samples_group(counted);
    for (size_t i = 0; i < samples->len; i++) {
        Result row = *sample_first(samples->pdata[i]);
        row.profile = "";
        const Timing *timing = timings_find(timings, row.benchmark, row.phase);
        bool has_time =
            timing && timing->finding == finding && strcmp(timing->phase, row.phase) == 0;
        const GArray *causes = explained && explained->timing == timing
                                   ? outcome_main_change(explained)->causes
                                   : NULL;
        g_ptr_array_add(
            rows, has_time ? clock_step_row(&row, timing_microseconds(timing, side), causes, side)
                           : result_copy(&row));
    }
}

static bool is_of_clock(const BisectResult *result)
{
    return result->culprit.outcome->timing && metric_find(result->change.metric) == METRIC_time_us;
}

static size_t index_to_save(const BisectResult *result, Side side)
{
    BisectRange range = is_of_clock(result) ? result->compared : result->found;
    return side == SIDE_BEFORE ? range.good : range.bad;
}

static bool have_same_commits(const BisectResult *a, const BisectResult *b)
{
    return a->bisection == b->bisection &&
           index_to_save(a, SIDE_BEFORE) == index_to_save(b, SIDE_BEFORE) &&
           index_to_save(a, SIDE_AFTER) == index_to_save(b, SIDE_AFTER);
}

/* Of all results with the same two commits; none unless this is the first of them. */
static Results *list_culprit_rows(const GPtrArray *results, size_t place, Side side)
{
    Results *rows = results_new();
    for (size_t i = 0; i < results->len; i++) {
        const BisectResult *result = results->pdata[i];
        const Results *counted = result->search->rows[index_to_save(result, side)];
        if (!have_same_commits(result, results->pdata[place]))
            continue;
        if (i < place)
            break;
        if (is_of_clock(result))
            add_timed_rows(counted, commit_search_timings(result->search, result->compared),
                           CLOCK_SLOWER, side, result->culprit.outcome, rows);
        else
            add_counted_rows(counted, rows);
    }
    return rows;
}

/* A report needs these to know that a slowdown has been mended. */
static void add_gain_rows(const Bisection *bisection, size_t index, Results *rows)
{
    const Timings *ends = bisection->timings->pdata[0];
    const char *last = NULL;
    for (size_t i = 0; i < ends->parts->len; i++) {
        const Timing *timing = ends->parts->pdata[i];
        const CommitSearch *search = g_hash_table_lookup(bisection->by_name, timing->benchmark);
        if (timing->finding != CLOCK_FASTER || commit_search_has_regression(search) ||
            timing->benchmark == last)
            continue;
        add_timed_rows(search->rows[index], ends, CLOCK_FASTER,
                       index == 0 ? SIDE_BEFORE : SIDE_AFTER, NULL, rows);
        last = timing->benchmark;
    }
}

bool bisect_rows_list(const Bisection *bisection, const BisectResults *found, CommitRowsSink *sink,
                      void *context, GError **error)
{
    for (size_t i = 0; i < found->results->len; i++) {
        const BisectResult *result = found->results->pdata[i];
        for (Side side = 0; side < SIDE_COUNT; side++) {
            g_autoptr(Results) rows = list_culprit_rows(found->results, i, side);
            const Commit *commit = bisection_commit(result->bisection, index_to_save(result, side));
            if (rows->len > 0 && !sink(commit, rows, context, error))
                return false;
        }
    }
    for (Side side = 0; side < SIDE_COUNT; side++) {
        size_t index = side == SIDE_BEFORE ? 0 : bisection->commits->len - 1;
        g_autoptr(Results) rows = results_new();
        add_gain_rows(bisection, index, rows);
        if (rows->len > 0 && !sink(bisection_commit(bisection, index), rows, context, error))
            return false;
    }
    return true;
}

#include "workflow/bisect_results.h"

#include "analysis/results/sample.h"
#include "analysis/trend/clock_steps.h"
#include "model/rows/revision.h"

static const Outcome *find_regression(const Comparison *comparison)
{
    g_autoptr(GPtrArray) outcomes = comparison_main_outcomes(comparison);
    return comparison->regressed > 0 ? outcomes->pdata[0] : NULL;
}

static bool note_later_rise(const Bisection *bisection, const CommitSearch *search, size_t culprit,
                            GString *note, GError **error)
{
    size_t last = search->count - 1;
    g_autoptr(Comparison) rest = commit_search_compare(search, bisection->runner->gate,
                                                       (BisectRange){culprit, last}, NULL, error);
    if (rest && rest->regressed > 0)
        g_string_append_printf(note,
                               "The rise is spread over several commits: it goes on after this "
                               "one, and benchcli bisect %s %s finds where. ",
                               bisection_name(bisection, culprit), bisection_name(bisection, last));
    return rest != NULL;
}

BisectResult *bisect_result_new(const Bisection *bisection, const CommitSearch *search,
                                const ProfileSource *profiles, GError **error)
{
    const Gate *gate = bisection->runner->gate;
    BisectRange range = commit_search_range(search);
    const Commit *commit = bisection_commit(bisection, range.bad);
    g_autoptr(BisectResult) result = g_new0(BisectResult, 1);
    GString *note = result->note = g_string_new("");
    size_t skipped = range.bad - range.good - 1;
    if (skipped > 0)
        g_string_append_printf(
            note,
            "It may also be %s%zu commit%s before it, from %s on, which did not build or run. ",
            skipped > 1 ? "one of the " : "the ", skipped, number_plural(skipped),
            bisection_name(bisection, range.good + 1));
    if (!(result->comparison = commit_search_compare(search, gate, range, profiles, error)))
        return NULL;
    if (result->comparison->regressed == 0) {
        range.good = 0;
        g_string_append_printf(note,
                               "The rise is spread over several commits: this one only takes it "
                               "past the limit, and the counts are those since %s. ",
                               bisection_name(bisection, 0));
        comparison_free(result->comparison);
        result->comparison = commit_search_compare(search, gate, range, profiles, error);
    }
    if (!result->comparison || !note_later_rise(bisection, search, range.bad, note, error))
        return NULL;
    if (commit->merged)
        g_string_append_printf(
            note, "It is a merge; to search its branch, bisect from the merge base to %.*s.",
            REVISION_DIGITS, commit->merged);
    result->search = search;
    result->range = range;
    result->before = search->rows[range.good];
    result->after = search->rows[range.bad];
    result->culprit = (Culprit){commit->revision,
                                commit->subject,
                                commit->author,
                                bisection_commit(bisection, range.good)->revision,
                                find_regression(result->comparison),
                                g_strchomp(note->str)};
    return g_steal_pointer(&result);
}

void bisect_result_free(void *data)
{
    BisectResult *result = data;
    comparison_free(result->comparison);
    g_string_free(result->note, TRUE);
    g_free(result);
}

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

static void add_culprit_rows(const BisectResult *result, size_t index, Results *rows)
{
    const Outcome *outcome = result->culprit.outcome;
    const Change *change = outcome_main_change(outcome);
    bool is_of_clock = outcome->timing && metric_find(change->metric) == METRIC_time_us;
    BisectRange range = is_of_clock ? result->range : commit_search_range(result->search);
    if (index != range.good && index != range.bad)
        return;
    if (is_of_clock)
        add_timed_rows(result->search->rows[index], commit_search_timings(result->search, range),
                       CLOCK_SLOWER, index == range.good ? SIDE_BEFORE : SIDE_AFTER, outcome, rows);
    else
        add_counted_rows(result->search->rows[index], rows);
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

Results *bisect_rows_to_save(const Bisection *bisection, const GPtrArray *results, size_t index)
{
    Results *rows = results_new();
    for (size_t i = 0; i < results->len; i++)
        add_culprit_rows(results->pdata[i], index, rows);
    if (index == 0 || index + 1 == bisection->commits->len)
        add_gain_rows(bisection, index, rows);
    return rows;
}

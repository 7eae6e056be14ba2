#include "workflow/commit_rises.h"

#include "analysis/results/gate_rules.h"
#include "analysis/results/sample.h"

static void clear_stretch(void *data)
{
    const Stretch *stretch = data;
    if (stretch->functions)
        g_array_unref((GArray *)stretch->functions);
}

void rise_free(void *data)
{
    Rise *rise = data;
    g_free(rise->phase);
    g_free(rise->metric);
    g_array_unref(rise->stretches);
    g_free(rise);
}

static bool is_of_processor(const char *metric)
{
    MetricId id = metric_find(metric);
    return id != METRIC_COUNT && id != METRIC_time_us && !gate_is_beyond_cycles(id);
}

bool rise_is_like(const Rise *rise, const char *metric)
{
    return strcmp(rise->metric, metric) == 0 ||
           (is_of_processor(rise->metric) && is_of_processor(metric));
}

/* Of the phases in which a count rose, the first speaks for it. */
static void add_rise(CommitSearch *search, const char *phase, const Change *change)
{
    bool is_first = true;
    for (size_t i = 0; i < search->rises->len; i++)
        is_first &= !rise_is_like(search->rises->pdata[i], change->metric);
    Rise rise = {g_strdup(phase), g_strdup(change->metric),
                 change->before,  change->after,
                 is_first,        g_array_new(FALSE, FALSE, sizeof(Stretch))};
    g_array_set_clear_func(rise.stretches, clear_stretch);
    g_ptr_array_add(search->rises, g_memdup2(&rise, sizeof rise));
}

/* The counts of the processor move together, so the cycles or the instructions speak for all. */
static double rate_as_speaker(const Change *change)
{
    MetricId id = metric_find(change->metric);
    return id == METRIC_predicted_cycles || id == METRIC_instruction
               ? number_percent_change(change->before, change->after)
               : 0;
}

static void add_rises(CommitSearch *search, const Outcome *outcome)
{
    const Change *speaker = NULL;
    const Change *main = outcome_main_change(outcome);
    for (size_t i = 0; i < outcome->changes->len; i++) {
        const Change *change = &g_array_index(outcome->changes, Change, i);
        MetricId id = metric_find(change->metric);
        if (change->verdict != VERDICT_REGRESSION || (id == METRIC_time_us && change != main))
            continue;
        if (!is_of_processor(change->metric))
            add_rise(search, outcome->after->phase, change);
        else if (!speaker || rate_as_speaker(change) > rate_as_speaker(speaker))
            speaker = change;
    }
    if (speaker)
        add_rise(search, outcome->after->phase, speaker);
}

void rises_list(CommitSearch *search, const Comparison *ends)
{
    for (size_t i = 0; search->wanted && i < search->wanted->len; i++) {
        const Rise *outer = search->wanted->pdata[i];
        const Change *change =
            comparison_find_change(ends, search->name, outer->phase, outer->metric);
        if (change && change->verdict == VERDICT_REGRESSION)
            add_rise(search, outer->phase, change);
    }
    if (search->wanted)
        return;
    g_autoptr(GPtrArray) main = comparison_main_outcomes(ends);
    add_rises(search, main->pdata[0]);
    for (size_t i = 0; i < ends->outcomes->len; i++)
        if (&g_array_index(ends->outcomes, Outcome, i) != main->pdata[0])
            add_rises(search, &g_array_index(ends->outcomes, Outcome, i));
}

static const Result *find_whole(const Results *rows)
{
    for (size_t i = 0; i < rows->len; i++)
        if (!*((const Result *)rows->pdata[i])->phase)
            return rows->pdata[i];
    return sample_first(rows);
}

static Stretch describe(const CommitSearch *search, const SearchRules *rules, const Rise *rise,
                        BisectRange range, const Comparison *comparison)
{
    const Result *before = find_whole(search->rows[range.good]);
    const Result *after = find_whole(search->rows[range.bad]);
    const Change *change =
        comparison_find_change(comparison, search->name, rise->phase, rise->metric);
    Stretch stretch = {range, change ? number_difference(change->before, change->after) : 0,
                       .is_regression = change && change->verdict == VERDICT_REGRESSION,
                       .is_significant = change && change->is_significant};
    stretch.is_significant |= stretch.is_regression;
    stretch.functions = causes_find_functions(
        rules->profiles,
        (CauseQuery){{before->profile, after->profile}, rise->metric, stretch.change, rise->phase});
    AcceptQuery query = {search->name, rise->phase, {before->revision, after->revision}, change};
    stretch.is_accepted = stretch.is_regression &&
                          rules->commits->find_acceptance(&query, rules->commits->context).revision;
    return stretch;
}

/* Makes the stretch in this place that of `range`, if it is not yet. */
static bool update(CommitSearch *search, const SearchRules *rules, guint place, BisectRange range,
                   GError **error)
{
    g_autoptr(Comparison) comparison = NULL;
    for (size_t i = 0; i < search->rises->len; i++) {
        const Rise *rise = search->rises->pdata[i];
        GArray *stretches = rise->stretches;
        if (metric_find(rise->metric) == METRIC_time_us)
            continue;
        while (place < stretches->len &&
               g_array_index(stretches, Stretch, place).range.good < range.good)
            g_array_remove_index(stretches, place);
        if (place == stretches->len ||
            g_array_index(stretches, Stretch, place).range.good != range.good ||
            g_array_index(stretches, Stretch, place).range.bad != range.bad) {
            if (!comparison &&
                !(comparison = commit_search_compare(search, rules->gate, range, NULL, error)))
                return false;
            Stretch stretch = describe(search, rules, rise, range, comparison);
            g_array_insert_val(stretches, place, stretch);
        }
        g_array_index(stretches, Stretch, place).is_narrowed =
            bisect_next(search->findings, range) == 0;
    }
    return true;
}

bool rises_divide(CommitSearch *search, const SearchRules *rules, GError **error)
{
    guint count = 0;
    for (size_t good = commit_search_range(search).good, bad = good + 1; bad < search->count;
         bad++) {
        if (search->findings[bad] != FINDING_BAD)
            continue;
        if (!update(search, rules, count++, (BisectRange){good, bad}, error))
            return false;
        good = bad;
    }
    for (size_t i = 0; i < search->rises->len; i++) {
        const Rise *rise = search->rises->pdata[i];
        g_array_set_size(rise->stretches, MIN(count, rise->stretches->len));
        stretches_weigh((Stretch *)(void *)rise->stretches->data, rise->stretches->len,
                        number_difference(rise->before, rise->after));
    }
    return true;
}

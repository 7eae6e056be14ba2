#include "analysis/results/sample.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "model/rows/counters.h"

#include <math.h>

Spread spread_of(int64_t *values, size_t count)
{
    int64_t median = number_median(values, count);
    return count > 0 ? (Spread){values[0], median, values[count - 1]}
                     : (Spread){median, median, median};
}

double spread_percent(Spread spread)
{
    return number_share(number_difference(spread.low, spread.high), spread.median);
}

char *sample_key(const char *benchmark, const char *phase)
{
    return g_strconcat(benchmark, "\n", phase, NULL);
}

GPtrArray *samples_group(const Results *rows)
{
    GPtrArray *samples = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < rows->len; i++) {
        Result *row = rows->pdata[i];
        g_autofree char *key = sample_key(row->benchmark, row->phase);
        Results *sample = g_hash_table_lookup(by_key, key);
        if (!sample) {
            sample = g_ptr_array_new();
            g_ptr_array_add(samples, sample);
            g_hash_table_insert(by_key, g_steal_pointer(&key), sample);
        }
        g_ptr_array_add(sample, row);
    }
    return samples;
}

Status sample_status(const Results *sample)
{
    Status status = STATUS_OK;
    for (size_t i = 0; i < sample->len && status == STATUS_OK; i++)
        status = ((const Result *)sample->pdata[i])->status;
    return status;
}

Spread sample_spread(const Results *sample, MetricId metric)
{
    if (sample->len == 1) {
        int64_t value = sample_first(sample)->counts.values[metric];
        return (Spread){value, value, value};
    }
    g_autofree int64_t *values = g_new(int64_t, sample->len);
    size_t count = 0;
    for (size_t i = 0; i < sample->len; i++) {
        values[count] = ((const Result *)sample->pdata[i])->counts.values[metric];
        count += values[count] != NO_NUMBER;
    }
    return spread_of(values, count);
}

bool sample_set_mixed(const char *benchmark, GError **error)
{
    return error_set(error,
                     "%s has rows of different labels, revisions or setups with one time; if the "
                     "times were cut short, use the original file",
                     benchmark);
}

bool sample_set_cut_time(const char *benchmark, int64_t time, GError **error)
{
    return error_set(
        error,
        "%s has different rows at %s, a time that has lost its seconds, so they may be repeated "
        "runs or separate batches; use the original file, or save times as 2026-12-05 03:00:00",
        benchmark, timestamp_format(time).text);
}

bool sample_check_seconds(const Results *sample, GError **error)
{
    const Result *first = sample_first(sample);
    for (MetricId id = 0; first->time_lacks_seconds && id < METRIC_COUNT; id++) {
        Spread spread = sample_spread(sample, id);
        if (metrics[id].kind != METRIC_KIND_OBSERVED && spread.low != spread.high)
            return sample_set_cut_time(first->benchmark, first->time_utc, error);
    }
    return true;
}

Counts sample_medians(const Results *sample)
{
    Counts medians;
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        medians.values[id] = sample_spread(sample, id).median;
    return medians;
}

GTree *sample_counters(const Results *sample)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t run = 0; run < sample->len; run++) {
        Slice packed = slice_of(((const Result *)sample->pdata[run])->counters);
        int64_t value = 0;
        for (char *name = NULL; counters_take_as_metric(&packed, &name, &value); g_free(name)) {
            if (!g_hash_table_contains(values, name))
                g_hash_table_insert(values, g_strdup(name), g_new0(int64_t, sample->len));
            ((int64_t *)g_hash_table_lookup(values, name))[run] = value;
        }
    }
    GTree *spreads = name_tree_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, values);
    for (void *name, *runs; g_hash_table_iter_next(&iterator, &name, &runs);) {
        Spread spread = spread_of(runs, sample->len);
        g_tree_insert(spreads, g_strdup(name), g_memdup2(&spread, sizeof spread));
    }
    return spreads;
}

const char *sample_output_hash(const Results *sample)
{
    for (size_t i = 1; i < sample->len; i++)
        if (strcmp(((const Result *)sample->pdata[i])->output_hash,
                   sample_first(sample)->output_hash) != 0)
            return "";
    return sample_first(sample)->output_hash;
}

bool counts_are_nearly_equal(int64_t first, int64_t second)
{
    return fabs((double)first - (double)second) <= REPEATING_PERCENT / 100 * fabs((double)first);
}

#include "model/metric.h"

#define LIMIT(percent, amount)                                                                     \
    {                                                                                              \
        true, percent, amount, true                                                                \
    }
#define NO_LIMIT                                                                                   \
    {                                                                                              \
        false, 0, 0, true                                                                          \
    }
#define PLUS(weight, event) " + " G_STRINGIFY(weight) " " event
#define COUNT(name, ...) {#name, sizeof #name - 1, METRIC_KIND_COUNT, __VA_ARGS__},
#define DERIVED(name, ...) {#name, sizeof #name - 1, METRIC_KIND_DERIVED, __VA_ARGS__},
#define OBSERVED(name, ...) {#name, sizeof #name - 1, METRIC_KIND_OBSERVED, __VA_ARGS__},
#define ENGINE(name, ...) {#name, sizeof #name - 1, METRIC_KIND_ENGINE, __VA_ARGS__},
#define LATE_OBSERVED OBSERVED

const Metric metrics[METRIC_COUNT] = {
#include "model/metrics.def"
};

MetricId metric_find(const char *name)
{
    /* Most names differ in their first letter, which saves a call. */
    char first = g_ascii_tolower(*name);
    MetricId id = 0;
    while (id < METRIC_COUNT &&
           (*metrics[id].name != first || g_ascii_strcasecmp(metrics[id].name, name) != 0))
        id++;
    return id;
}

Counts counts_unmeasured(void)
{
    Counts counts;
#pragma GCC unroll 32
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        counts.values[id] = NO_NUMBER;
    return counts;
}

bool counts_any_measured(const Counts *counts)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (counts->values[id] != NO_NUMBER)
            return true;
    return false;
}

static void add_multiple(Counts *sum, const Counts *other, int64_t sign)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++) {
        int64_t *value = &sum->values[id];
        int64_t more = other->values[id];
        if (metric_is_peak(id) && *value != NO_NUMBER && more != NO_NUMBER)
            *value = sign > 0 ? MAX(*value, more) : *value;
        else if (*value == NO_NUMBER || more == NO_NUMBER ||
                 __builtin_add_overflow(*value, sign * more, value))
            *value = NO_NUMBER;
    }
}

void counts_add(Counts *sum, const Counts *more)
{
    add_multiple(sum, more, 1);
}

void counts_subtract(Counts *counts, const Counts *less)
{
    add_multiple(counts, less, -1);
}

const char *metric_title(const char *name)
{
    MetricId id = metric_find(name);
    return id < METRIC_COUNT ? metrics[id].title : name;
}

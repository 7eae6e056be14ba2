/* The table of metrics, and the fixed struct that holds one value of each. */
#pragma once

#include "base/number.h"

/* The weights in estimated_cycles: of an L1 miss or a misprediction, and of an LL miss. */
#define MISS_CYCLES 10
#define LAST_LEVEL_CYCLES 100

typedef enum {
#define COUNT(name, ...) METRIC_##name,
#define DERIVED COUNT
#define OBSERVED COUNT
#define ENGINE COUNT
#define LATE_OBSERVED COUNT
#include "model/metrics.def"
#undef COUNT
    METRIC_COUNT
} MetricId;

/* NO_NUMBER where a metric was not measured. */
typedef union {
    struct {
#define COUNT(name, ...) int64_t name;
#include "model/metrics.def"
#undef COUNT
#undef DERIVED
#undef OBSERVED
#undef ENGINE
#undef LATE_OBSERVED
    };
    int64_t values[METRIC_COUNT];
} Counts;

/* A rise passes the limit when it is larger than both parts. */
typedef struct {
    bool enabled;
    double percent;
    int64_t amount;
    bool is_default; /* and so not as strict as written; see analysis/results/gate_rules.h */
} Limit;

typedef enum {
    METRIC_KIND_COUNT,
    METRIC_KIND_DERIVED,
    METRIC_KIND_OBSERVED,
    METRIC_KIND_ENGINE
} MetricKind;

typedef struct {
    const char *name;
    size_t name_length;
    MetricKind kind;
    const char *formula; /* in valgrind's events; NULL for an observed metric */
    Limit limit;
    const char *title;
} Metric;

extern const Metric metrics[METRIC_COUNT];

/* METRIC_COUNT if there is no such metric. */
MetricId metric_find(const char *name);

/* What people call it. A counter has only its name. */
const char *metric_title(const char *name);

Counts counts_unmeasured(void);
bool counts_any_measured(const Counts *counts);

/* Two values of it combine as the higher one, and not as their sum. */
static inline bool metric_is_peak(MetricId id)
{
    return id == METRIC_peak_memory || id == METRIC_peak_rss_kb;
}

/* `id` may be METRIC_COUNT. */
static inline bool metric_is_observed(MetricId id)
{
    return id < METRIC_COUNT && metrics[id].kind == METRIC_KIND_OBSERVED;
}

static inline bool metric_is_time(MetricId id)
{
    return id == METRIC_time_us || id == METRIC_cpu_us;
}

/* A metric that either side lacks is lacking afterwards. Nothing is subtracted from a peak. */
void counts_add(Counts *sum, const Counts *more);
void counts_subtract(Counts *counts, const Counts *less);

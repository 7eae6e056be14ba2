/*
 * Compares two sets of rows, and gives each changed count a verdict: helped, noise, hurt or
 * regression.
 */
#pragma once

#include "analysis/profile/find_causes.h"
#include "analysis/results/commit_source.h"
#include "analysis/results/limits.h"
#include "analysis/results/timing.h"
#include "model/rows/counters.h"
#include "model/rows/result.h"

/* A benchmark or phase that is ok on both sides, and in which some count changed. */
typedef struct {
    const Result *before, *after; /* the first run of each */
    GArray *changes;              /* of Change, worst first */
    char *notes;
    const char *acceptance; /* the one of those that is about an accepting commit, or NULL */
    double claimed_cycles;  /* by which it has risen */
    const Timing *timing;   /* its own, or that of a part around it; or NULL */
} Outcome;

/* The significant change that stands for it in a brief view, or NULL if it has none. */
const Change *outcome_main_change(const Outcome *outcome);

#define REASON_GAINED "gained"
#define REASON_REMOVED "removed"
#define REASON_NOT_RUN "not run"

typedef struct {
    const Result *row;
    Side side;          /* on which it is absent or failed */
    const char *reason; /* "lost", one of the above, a status, or a change of HTTP status */
} Missing;

/* Over the whole runs that have the metric on both sides. */
typedef struct {
    const char *metric;
    bool is_minor;
    int64_t before, after;
    int64_t helped, hurt;
    double log_ratio_sum; /* over those that are above 0 on both sides */
    size_t ratio_count;
} Total;

typedef struct {
    GArray *outcomes;      /* of Outcome, worst first */
    GArray *missing;       /* of Missing */
    GPtrArray *totals;     /* of Total */
    GHashTable *unchanged; /* the names of the benchmarks whose whole runs were equal */
    GHashTable *in_doubt;  /* those of the benchmarks whose verdict more runs could change */
    Counters *setups;      /* for each difference in setup, how many benchmarks have it */
    Results *own_work;     /* the rows that were made from the column `script` */
    size_t compared, regressed, accepted;
    size_t risen_with_setup;     /* benchmarks that would have regressed with the same setup */
    size_t risen_with_noise;     /* and those that would if their noise was known to be low */
    bool has_unjudged_wait;      /* a wall time rose, in rows that have no time_us */
    bool has_unclear_time;       /* a time rose, in too few runs to tell */
    bool may_be_of_random_bytes; /* some change is in a benchmark that took them, and may vary */
    bool has_failure;            /* a benchmark failed on the later side, or is absent from it */
    Counters *one_sided;         /* for each metric, how often only one side had it */
    GPtrArray *growths[SIDE_COUNT];
    GStringChunk *strings;
} Comparison;

typedef struct {
    Limits *limits;
    const ProfileSource *profiles; /* or NULL */
    bool ignores_setup;
    const Timings *timings;      /* or NULL */
    const CommitSource *commits; /* or NULL */
    bool has_same_code;          /* on both sides, so times differ only by chance */
} CompareRules;

/* Borrows the rows. Rows of one benchmark and phase on one side are repeated runs. */
Comparison *comparison_new(const Results *before, const Results *after, const CompareRules *rules,
                           GError **error);

/* For rows that have nothing to be compared with. */
Comparison *comparison_of_new_rows(const Results *rows);

/* NULL if that count is equal on both sides, or was not compared. */
const Change *comparison_find_change(const Comparison *comparison, const char *benchmark,
                                     const char *phase, const char *metric);

/* For each benchmark that has a significant change, the outcome that tells most; worst first. */
GPtrArray *comparison_main_outcomes(const Comparison *comparison);

/*
 * Lists the benchmarks of these rows as not run. A change in their last batch still counts, but
 * they are not among those that were found unchanged.
 */
void comparison_add_not_run(Comparison *comparison, const Results *rows);

/* Lists a benchmark that a change has taken away. That is no failure. */
void comparison_add_removed(Comparison *comparison, const Result *row);

void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* For compare.c and compare_samples.c. */
Comparison *comparison_new_empty(void);
GArray *changes_new(void);
void outcome_clear(void *data);
bool outcome_has_rise(const Outcome *outcome, Verdict verdict);

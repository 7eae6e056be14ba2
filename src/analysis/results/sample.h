/*
 * A sample is the repeated runs of one benchmark and phase. These functions give its median and
 * spread.
 */
#pragma once

#include "model/rows/result.h"

/* All NO_NUMBER if no run has a value. */
typedef struct {
    int64_t low, median, high;
} Spread;

/* Sorts `values`. */
Spread spread_of(int64_t *values, size_t count);

/* From lowest to highest, in percent of the median. */
double spread_percent(Spread spread);

/* The samples in the order of their first rows. They borrow the rows. */
GPtrArray *samples_group(const Results *rows);

/* Tells the samples of a file apart. */
char *sample_key(const char *benchmark, const char *phase);

static inline const Result *sample_first(const Results *sample)
{
    return sample->pdata[0];
}

/* The status of the first run that is not ok. One such run spoils the sample. */
Status sample_status(const Results *sample);

Spread sample_spread(const Results *sample, MetricId metric);
Counts sample_medians(const Results *sample);

/*
 * Fails if the rows' time has lost its seconds and their counts differ, as they may then be
 * separate batches.
 */
bool sample_check_seconds(const Results *sample, GError **error);

/* Sets that error. Returns false. */
bool sample_set_cut_time(const char *benchmark, int64_t time, GError **error);

/* Sets the error for rows of one benchmark and time that cannot be repeated runs. Returns false. */
bool sample_set_mixed(const char *benchmark, GError **error);

/* From name to Spread, sorted. A run that lacks a counter counts as 0. */
GTree *sample_counters(const Results *sample);

/* That of all its runs, or "" if they differ. */
const char *sample_output_hash(const Results *sample);

#define RANDOM_BYTES_NOTE                                                                          \
    "A benchmark took random bytes, which can move its counts; --seed N fixes them."

/* Runs whose counts differ by no more than this are taken to repeat. */
#define REPEATING_PERCENT 0.01

/* True if two runs' counts differ by too little to call the benchmark noisy. */
bool counts_are_nearly_equal(int64_t first, int64_t second);

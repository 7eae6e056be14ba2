/* A history by benchmark and night: the values of some metrics, and where they shifted. */
#pragma once

#include "model/result.h"

/* One batch of one track. Its repeated runs are folded into their median. */
typedef struct {
    int64_t time;
    Status status;
    const char *revision, *output_hash, *profile;
    const Result *setup; /* some row with this night's tool, caches, runtime, libc and host */
} Night;

typedef struct {
    const char *metric;
    Limit limit;
    GArray *values;   /* of int64_t, one for each night; NO_NUMBER in a gap */
    double run_range; /* how far one night's repeated runs usually lie apart, as a fraction */
} Series;

typedef enum { SHIFT_HELPED, SHIFT_SETUP, SHIFT_REGRESSION, SHIFT_VERDICT_COUNT } ShiftVerdict;
extern const char *const shift_verdict_names[SHIFT_VERDICT_COUNT];

/* A step between two good nights, or a drift over many. */
typedef struct {
    const Series *series;
    bool is_drift;
    size_t night_before, night;
    int64_t before, after;
    ShiftVerdict verdict;
    const char *cause; /* the functions or the change of setup; may be "" */
    const char *note;
} Shift;

/* One benchmark, or one phase of it. */
typedef struct Track {
    const char *benchmark, *phase;
    const struct Track *whole; /* the track of the whole run, which may be this one, or NULL */
    GArray *nights;            /* of Night, oldest first */
    GPtrArray *series;
    GArray *shifts; /* of Shift, oldest first */
} Track;

typedef struct {
    GPtrArray *tracks; /* in the order of their first rows, but with phases after their run */
    GArray *times;     /* of int64_t: every batch, oldest first */
    GStringChunk *strings;
    GHashTable *setups;
} Timeline;

Timeline *timeline_new(void);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

Track *timeline_add_track(Timeline *timeline, const char *benchmark, const char *phase);
/* Borrows `metric`. */
Series *track_add_series(Track *track, const char *metric, Limit limit);

/* NULL if the track has no values of the metric. */
const Series *track_find_series(const Track *track, const char *metric);
/* NULL if the track has no night at that time. */
const Night *track_find_night(const Track *track, int64_t time);

static inline const Night *track_night(const Track *track, size_t night)
{
    return &g_array_index(track->nights, Night, night);
}

static inline const Shift *track_shift(const Track *track, size_t shift)
{
    return &g_array_index(track->shifts, Shift, shift);
}

static inline int64_t series_value(const Series *series, size_t night)
{
    return g_array_index(series->values, int64_t, night);
}

static inline int64_t timeline_time(const Timeline *timeline, size_t batch)
{
    return g_array_index(timeline->times, int64_t, batch);
}

/* From the good night before it to the latest night, in percent, or NAN. */
double series_last_change(const Series *series);

/* The names of the metrics that any track has, and then of the first few counters. */
GPtrArray *timeline_metrics(const Timeline *timeline);

/* "step" or "drift" */
const char *shift_kind(const Shift *shift);

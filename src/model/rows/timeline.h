/* A history by benchmark and batch: the values of some metrics, and their steps and drifts. */
#pragma once

#include "model/rows/batch_order.h"
#include "model/rows/cause.h"
#include "model/rows/result.h"
#include "model/rows/verdict.h"

/* What a batch's own runs say about whether its counts repeat. */
typedef enum { REPEATING_UNKNOWN, REPEATING_YES, REPEATING_NO } Repeating;

/* One batch of one track. Its repeated runs are reduced to their median. */
typedef struct {
    BatchOrder order;
    bool time_lacks_seconds;
    Status status;
    const char *revision; /* equal ones are the same pointer */
    const char *output_hash, *profile;
    const Result *setup; /* some row with this batch's setup, host and label */
    Repeating repeating;
    bool has_racing_threads;
} BatchPoint;

typedef struct {
    const char *metric;
    Limit limit;
    GArray *values;   /* of int64_t, one for each point; NO_NUMBER in a gap */
    double run_range; /* the usual range of one batch's repeated runs, as a fraction */
    bool is_of_clock; /* its values are only those of its steps, which bisect has timed in pairs */
} Series;

/* What has become of a regression. */
typedef enum {
    FATE_NONE, /* it is none */
    FATE_STANDS,
    FATE_FIXED,
    FATE_OFFSET, /* its code still costs more, but other code costs less */
    FATE_ACCEPTED,
    FATE_UNKNOWN, /* it stood until the setup changed, or its series ended */
    FATE_COUNT
} Fate;

extern const char *const fate_names[FATE_COUNT];

/* A step between two good batches, or a drift over many. */
typedef struct {
    size_t start, end; /* the last point at the old level, and the first at the new */
    int64_t before, after;
    unsigned
        limit_multiples; /* 0 for a step; for a drift, how many times it has passed the limit */
    const Series *series;
    Verdict verdict;           /* helped, setup, regression, accepted, or noise */
    const char *setup_changes; /* may be "" */
    const char *note;          /* may be "" */
    GArray *causes;            /* of Cause; NULL until trend_find_causes */
    const char *profiles[2];   /* those that the causes are from, as the rows name them */
    GArray *functions;         /* of FunctionChange, from the same; or NULL */
    bool is_in_window;

    /* These come from trend_judge. */
    Fate fate;
    size_t ended_at; /* the point at which it no longer stood */
    int64_t left;    /* while it stands, its part of `excess` */
    int64_t best,
        excess; /* the best level of its series, and by how much the latest is above that */
} TrendChange;

/* One benchmark, or one phase of it. */
typedef struct Track {
    const char *benchmark, *phase;
    const struct Track *whole; /* the track of the whole run, which may be this one, or NULL */
    GArray *points;            /* of BatchPoint, oldest first */
    GPtrArray *series;
    GArray *changes; /* of TrendChange, oldest first */
} Track;

typedef struct {
    const char *subject, *author;
} CommitText;

typedef struct {
    GPtrArray *tracks;   /* in the order of their first rows, but with phases after their run */
    GArray *batches;     /* of BatchOrder, oldest first */
    GHashTable *commits; /* from a revision to its CommitText */
    GStringChunk *strings;
    GHashTable *setups;
} Timeline;

Timeline *timeline_new(void);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

Track *timeline_add_track(Timeline *timeline, const char *benchmark, const char *phase);
/* Borrows `metric`. */
Series *track_add_series(Track *track, const char *metric, Limit limit);

void track_sort_changes(Track *track);
void track_keep_changes(Track *track,
                        bool (*keeps)(const Track *track, const TrendChange *change,
                                      const void *context),
                        const void *context);

/* NULL if the track has no values of the metric. */
const Series *track_find_series(const Track *track, const char *metric);
/* NULL if the track has no point in that batch. */
const BatchPoint *track_find_point(const Track *track, BatchOrder order);

/* Both are "" if the history does not say. */
CommitText timeline_commit(const Timeline *timeline, const char *revision);

static inline const BatchPoint *track_point(const Track *track, size_t point)
{
    return &g_array_index(track->points, BatchPoint, point);
}

static inline const TrendChange *track_change(const Track *track, size_t change)
{
    return &g_array_index(track->changes, TrendChange, change);
}

static inline int64_t series_value(const Series *series, size_t point)
{
    return g_array_index(series->values, int64_t, point);
}

static inline int64_t point_date(const BatchPoint *point)
{
    return batch_order_date(point->order);
}

static inline BatchOrder timeline_batch(const Timeline *timeline, size_t batch)
{
    return g_array_index(timeline->batches, BatchOrder, batch);
}

/* True for the first track of each benchmark, which is that of its whole run if it has one. */
static inline bool timeline_starts_benchmark(const Timeline *timeline, size_t track)
{
    const Track *const *tracks = (const Track *const *)timeline->tracks->pdata;
    return track == 0 || tracks[track]->benchmark != tracks[track - 1]->benchmark;
}

/*
 * The names of the metrics that any track has, and then of the first few counters. The first leads
 * a report; it is predicted_cycles while a benchmark's latest counts have that.
 */
GPtrArray *timeline_metrics(const Timeline *timeline);

typedef struct {
    const Track *track;
    TrendChange *change;
} TrackChange;

static inline const BatchPoint *change_end(const Track *track, const TrendChange *change)
{
    return track_point(track, change->end);
}

/* An array of TrackChange: the changes of all tracks, oldest first. */
GArray *timeline_list_changes(const Timeline *timeline);

static inline bool trend_change_is_drift(const TrendChange *change)
{
    return change->limit_multiples > 0;
}

static inline bool trend_change_is_rise(const TrendChange *change)
{
    return change->after > change->before;
}

/* "step" or "drift" */
const char *trend_change_kind(const TrendChange *change);

/* The change of setup, or else the functions that account for it, on one line. May be "". */
char *trend_change_describe_cause(const TrendChange *change);

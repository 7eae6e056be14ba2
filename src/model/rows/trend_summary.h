/* What a report leads with: a timeline's regressions by commit, and which were fixed. */
#pragma once

#include "model/rows/timeline.h"

/* A commit that bisect found within a step. */
typedef struct {
    const char *revision;
    double percent; /* of the step */
} StepPart;

enum { MOST_STEP_PARTS = 3 };

/* It stands for all of one benchmark's counts and phases that rose in one batch. */
typedef struct {
    const Track *track;
    const TrendChange *change;
    bool is_whole_size;  /* it stands for all that its benchmark is worse by */
    bool has_own_series; /* as one of several hosts or labels */
    const BatchPoint *culprit, *culprit_parent; /* that bisect found, or NULL */
    StepPart parts[MOST_STEP_PARTS];            /* largest first, where no one commit explains it */
    size_t part_count;
} Regression;

/*
 * A series' latest value, and its change in percent since earlier ones: NAN where there is none,
 * and infinite from 0.
 */
typedef struct {
    int64_t latest;
    double since_last, since_month, since_best;
} LatestLevel;

/* Of size_t: the indexes of some of a series' good points, in order. */
typedef GArray SetupRun;

enum { MONTH_BATCHES = 30 };

/* What keeps a benchmark from being judged by its latest batch. */
typedef enum { GAP_UNBUILT, GAP_FAILED, GAP_MISSING, GAP_NEW, GAP_KIND_COUNT } GapKind;

typedef struct {
    GapKind kind;
    const Track *track;
    const BatchPoint *point; /* its last, on that host and with that label */
    bool has_own_series;
} Gap;

extern const char *const gap_names[GAP_KIND_COUNT];

typedef struct {
    const Timeline *timeline;
    const Timeline *bisected;  /* the rows that bisect saved, or NULL */
    GHashTable *commit_places; /* as from commits_count_back, or NULL */
    GArray *gaps;              /* of Gap, by kind */
    char *warning;             /* sentences that name those; may be "" */
    char *headline;
    /* For each commit, an array of Regression, largest first. */
    GPtrArray *unfixed; /* those of the latest batch, and then the largest first */
    GPtrArray *fixed;   /* all others, latest first */
    GHashTable *worst;  /* from each benchmark that is worse to a Regression that `is_whole_size` */
    GHashTable *latest_levels; /* from each Series to its LatestLevel */
    GHashTable *setup_runs; /* from each Series with interleaved setups to an array of SetupRun */
} TrendSummary;

void trend_summary_free(TrendSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrendSummary, trend_summary_free)

/* `series` may be NULL. */
LatestLevel trend_summary_latest_level(const TrendSummary *summary, const Series *series);

static inline bool regression_stands(const Regression *regression)
{
    return regression->change->fate == FATE_STANDS;
}

/* While it stands, what is left of it, in percent of the best level. Otherwise its own size. */
int64_t regression_amount(const Regression *regression);
double regression_percent(const Regression *regression);

bool regression_is_partly_undone(const Regression *regression);

/* For g_free: '1a2b3c "Add a check" (60%) and ...', or "" if it has no parts. */
char *regression_describe_parts(const Regression *regression, const Timeline *bisected);

static inline const Regression *regression_at(const GArray *commit, size_t index)
{
    return &g_array_index(commit, Regression, index);
}

/* What came between a regression's two sides. A batch knows only its own last commit. */
typedef enum {
    ORIGIN_DRIFT,
    ORIGIN_NO_REVISION,
    ORIGIN_SAME_REVISION,
    ORIGIN_UNCOMMITTED,
    ORIGIN_ONE_REVISION, /* one commit, or a name that the user gave */
    ORIGIN_SEVERAL_COMMITS,
    ORIGIN_UNCOUNTED_COMMITS,
} OriginKind;

typedef struct {
    OriginKind kind;
    const BatchPoint *start, *end;
    const char *last_good, *first_bad; /* their revisions, or the nearer ones that bisect found */
    CommitText text;                   /* of `first_bad` */
    size_t commit_count;               /* or 0 */
    int64_t date;
} Origin;

/* Along the first parent. 0 if that is not known, or `to` is not after `from`. */
size_t trend_summary_count_commits(const TrendSummary *summary, const char *from, const char *to);

Origin trend_summary_origin(const TrendSummary *summary, const Regression *regression);

/* The commit's subject, or a phrase such as "One of 3 commits". */
char *origin_title(Origin origin);

/* True if the other benchmarks have long run without it, or its benchmark no longer has this phase.
 */
bool track_is_retired(const Timeline *timeline, const Track *track);

/* Its latest change that came with another setup, or NULL. */
const TrendChange *track_last_setup_change(const Track *track);

/* True if some benchmark's latest batch has no counts. */
static inline bool trend_summary_has_failure(const TrendSummary *summary)
{
    return summary->gaps->len > 0 && g_array_index(summary->gaps, Gap, 0).kind <= GAP_FAILED;
}

/* What a bisection knows of one benchmark: its rows and its verdict at each commit. */
#pragma once

#include "analysis/trend/bisect.h"
#include "workflow/gate.h"

/* A count that has regressed from the first commit to the last. */
typedef struct {
    char *phase, *metric;
    int64_t before, after;
    bool is_first;     /* of the benchmark's rises that are alike */
    GArray *stretches; /* of Stretch, from the last good commit on */
} Rise;

/* A commit that has a part in a rise. */
typedef struct {
    BisectRange range;
    const Rise *rise;
    int64_t left; /* of its part; NO_NUMBER if it is known only to take the rise past the limit */
} Suspect;

typedef struct {
    const Gate *gate;
    const ProfileSource *profiles;
    const CommitSource *commits;
} SearchRules;

/* Its plain arrays have a place for each commit. */
typedef struct {
    char *name;
    size_t count;
    Finding *findings;
    Results **rows;                 /* NULL until it has counts there */
    const Timings **timings;        /* borrowed: of each beside the first commit, or NULL */
    const Timings *culprit_timings; /* of the first bad commit beside the last good one, or NULL */
    GPtrArray *rises;               /* of Rise */
    GArray *open;                   /* of BisectRange: those that are yet to be narrowed */
    GArray *suspects;               /* of Suspect, each commit once for rises that are alike */
    const GPtrArray *wanted; /* in a branch: the Rises that its merge has a part in; else NULL */
} CommitSearch;

CommitSearch *commit_search_new(const char *name, size_t count);
void commit_search_free(void *data);

/* From the first commit to the last. */
static inline bool commit_search_has_regression(const CommitSearch *search)
{
    return search->findings[search->count - 1] == FINDING_BAD;
}

static inline BisectRange commit_search_range(const CommitSearch *search)
{
    return bisect_range(search->findings, search->count);
}

/* True if measuring this commit could narrow a range. */
bool commit_search_needs(const CommitSearch *search, size_t index);

/* NULL if these two have not been timed beside each other. */
const Timings *commit_search_timings(const CommitSearch *search, BisectRange pair);

/* Both commits must have rows. `profiles` may be NULL. */
Comparison *commit_search_compare(const CommitSearch *search, const Gate *gate, BisectRange pair,
                                  const ProfileSource *profiles, GError **error);

/* Sets the finding of a commit, from its rows and those of the first, and all that follows from it.
 * The last commit comes first. */
bool commit_search_judge(CommitSearch *search, const SearchRules *rules, size_t index,
                         GError **error);

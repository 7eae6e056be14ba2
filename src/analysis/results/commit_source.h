/* What the repository says of the commits between two rows. */
#pragma once

#include "analysis/results/change.h"
#include "model/side.h"

#define ACCEPT_TRAILER "Benchcli-Accept"

typedef struct {
    const char *benchmark, *phase;
    const char *revisions[SIDE_COUNT];
    const Change *change;
} AcceptQuery;

typedef struct {
    const char *revision; /* of a commit that accepts the benchmark's regression, or NULL */
    int64_t rise; /* that such commits make, or NO_NUMBER if they have not been measured apart */
    size_t other_commits; /* that lie between the two rows too */
} Acceptance;

typedef struct {
    Acceptance (*find_acceptance)(const AcceptQuery *query, void *context);
    /* The revision of its first parent, if the commit lies between the two; otherwise NULL. */
    const char *(*find_parent)(const char *const revisions[SIDE_COUNT], const char *commit,
                               void *context);
    void *context;
    /* Announces a query to come, newest first, so that many can be looked up at once. */
    void (*expect)(const AcceptQuery *query, void *context);
} CommitSource;

/* For g_free: "accepted by 1a2b3c", and what else may have a part in it. */
char *acceptance_describe(Acceptance acceptance);

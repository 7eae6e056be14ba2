/* What `check`, `bisect` and `run --revisions` share: building and measuring one revision after
 * another. */
#pragma once

#include "cli/gate.h"
#include "cli/runner.h"
#include "run/revision/prepared_revision.h"

extern const Option revision_options[];

typedef struct {
    const Arguments *arguments;
    Gate *gate;
    Project *project;
    Shard shard;
    int64_t jobs;
    char *scratch;        /* a folder for the profiles of this invocation */
    GHashTable *warnings; /* that have been printed */
} RevisionRunner;

/* `operands` are the targets. `copies_new_scripts` is as for project_open. */
RevisionRunner *revision_runner_new(const Arguments *arguments, const char *tree,
                                    char *const *operands, bool copies_new_scripts, GError **error);
void revision_runner_free(RevisionRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RevisionRunner, revision_runner_free)

typedef struct {
    Revision revision;
    const char *profiles; /* the folder to keep them in; NULL for the user's choice */
    bool (*wants)(const char *benchmark, void *context); /* NULL for all */
    void *context;
} RevisionRequest;

typedef struct {
    Revision revision;
    PreparedRevision prepared;
    Plan *plan;              /* of those that were wanted */
    Results *rows;           /* with absolute paths of profiles */
    GPtrArray *messages;     /* about the runs */
    GHashTable *absent;      /* the benchmarks whose script or executable the revision lacks */
    GHashTable *with_server; /* those that talk to a server */
    bool has_match;          /* for --filter */
} RevisionRun;

/* Prints only progress, and warnings about the plan. NULL after an error or an interrupt. */
RevisionRun *revision_run(const RevisionRunner *runner, const RevisionRequest *request,
                          GError **error);
void revision_run_free(RevisionRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RevisionRun, revision_run_free)

/* The rows of one more run of the benchmarks that `names` has. NULL after an error or an interrupt.
 */
Results *revision_run_again(const RevisionRunner *runner, RevisionRun *run, GHashTable *names,
                            GError **error);

/* Puts copies of these in place of all rows of their benchmarks. */
void revision_run_replace_rows(RevisionRun *run, const Results *rows);

bool revision_runs_talk_to_server(RevisionRun *const sides[SIDE_COUNT], const char *benchmark);

/* Prints lines such as a run's messages, each after the name of the revision. */
void revision_print_lines(const char *name, const GPtrArray *lines);

/* Prints all that went wrong, for a revision at which nothing should. */
void revision_run_explain(const RevisionRunner *runner, const RevisionRun *run, const char *name);

/* For a failure that the work tree itself may not have: names what git ignores, and so the checkout
 * lacks. */
void revision_runner_hint_at_ignored(const RevisionRunner *runner, CheckoutId checkout);

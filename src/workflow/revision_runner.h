/* What `check`, `bisect` and `run --revisions` share: building and measuring one revision after
 * another. */
#pragma once

#include "run/revision/prepared_revision.h"
#include "workflow/gate.h"
#include "workflow/runner.h"

typedef struct {
    Runner base;
    Gate *gate;
    Project *project;
    Shard shard;
    char *scratch;        /* a folder for the profiles of this invocation */
    GHashTable *warnings; /* that have been told */
} RevisionRunner;

/* Takes its jobs, shard and gate from `words.options`. `copies_new_scripts` is as for project_open.
 */
RevisionRunner *revision_runner_new(Runner base, const char *tree, TargetWords words,
                                    bool copies_new_scripts, GError **error);
void revision_runner_free(RevisionRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RevisionRunner, revision_runner_free)

typedef struct {
    Revision revision;
    const char *profiles; /* the folder to keep them in; NULL for the user's choice */
    bool (*wants)(const char *benchmark, void *context); /* NULL for all */
    void *context;
} RevisionRequest;

/* What the runs of one benchmark at one revision have shown, beside their rows. */
typedef struct {
    bool talks_to_server, reaches_work_tree, had_compiled_files;
    char *used_files; /* the digest from its first run, or NULL */
    int64_t spent_us;
} RunFacts;

typedef struct {
    Revision revision;
    PreparedRevision prepared;
    Plan *plan;          /* of those that were wanted */
    Results *rows;       /* with absolute paths of profiles */
    GPtrArray *messages; /* about the runs */
    GHashTable *absent;  /* the benchmarks whose script or executable the revision lacks */
    GHashTable *facts;   /* from a benchmark to its RunFacts */
    bool has_match;      /* for --filter */
} RevisionRun;

/* Tells only progress, and warnings about the plan. NULL after an error or an interrupt. */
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

/* For a benchmark that has run. */
const RunFacts *revision_run_facts(const RevisionRun *run, const char *benchmark);

/* Keeps a profile that was made in the run's checkout, and gives its path. */
char *revision_run_keep_profile(const RevisionRunner *runner, const RevisionRun *run,
                                Profile *profile, const char *benchmark, GError **error);

bool revision_runs_talk_to_server(RevisionRun *const sides[SIDE_COUNT], const char *benchmark);

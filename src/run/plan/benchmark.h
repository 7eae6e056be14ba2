/* One benchmark, with its settings checked and everything that it needs found. */
#pragma once

#include "base/file.h"
#include "base/regex.h"
#include "model/rows/result.h"
#include "run/plan/php_setup.h"
#include "run/plan/program.h"
#include "run/plan/targets.h"
#include "run/tool/tool.h"

typedef struct Benchmark {
    const Target *target;
    Program *program;
    Result *blank_row; /* the columns that are known before it runs */
    Tool *tool;
    char **environment;
    char **own_environment; /* without the libraries that benchcli preloads */
    char *project;          /* the top of its work tree, or NULL */
    PhpSetup *php_setup;    /* or NULL; the plan owns it */
    char *folder;           /* to run in; NULL for the current one */
    char *input;            /* the file that is its standard input */
    char *prepare;          /* a shell command to run before each run, or NULL */
    char **prepare_environment;
    GPtrArray *expected;        /* of Regex */
    Regex *failure;             /* for output that means that it failed, or NULL */
    const Framework *framework; /* or NULL */
    bool needs_opcache;
    int64_t timeout_us; /* 0 for none */
    int64_t runs, warmups;
    bool wants_phase_calls;
    GPtrArray *counter_patterns;
    char **stats_files;
    bool shows_output;
    char *profile_folder; /* NULL to keep none */
    /* A run under the engine that names PHP's functions, if the tool is another; or NULL. */
    struct Benchmark *second_run;

    /*
     * A suite's program or input may be missing, or be made by `prepare`. Then this is set, and
     * plan_settle gives the benchmark to run.
     */
    struct Plan *plan;
} Benchmark;

/* Takes over `program`. The caller sets `blank_row`. `answers` is as in a ToolRequest. */
Benchmark *benchmark_new(const Target *target, Program *program, const Settings *settings,
                         GHashTable *answers, GError **error);
void benchmark_free(Benchmark *benchmark);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Benchmark, benchmark_free)

/* The program's words, with what benchcli adds to make its counts repeat. */
char **benchmark_words(const Benchmark *benchmark);

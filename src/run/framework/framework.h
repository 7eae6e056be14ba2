/* The benchmark frameworks whose benchmarks benchcli lists, and runs one at a time. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

#include <stdint.h>

/* One benchmark of a framework. */
typedef struct {
    char *name;
    char *long_name;    /* for where two files have that name; or NULL */
    char **arguments;   /* for the file, in place of the user's */
    int64_t iterations; /* that it makes, or 0 if it has a number of its own */
    bool engine_sets_iterations;
    /* Interned. Tells the engine which of the benchmarks that the arguments run it is; or NULL. */
    const char *identity;
    const char *warning; /* interned: what its project asks for in vain; or NULL */
} FrameworkCase;

/* How a framework's own settings say that a file is to be started. */
typedef struct {
    char *origin;
    char *interpreter; /* or NULL */
    char **options;    /* for the interpreter */
    char **variables;  /* each NAME=VALUE */
} FrameworkNeeds;

void framework_needs_clear(FrameworkNeeds *needs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FrameworkNeeds, framework_needs_clear)

typedef struct {
    const char *file;
    char *const *wrapper;     /* words that stand before all others; may be NULL */
    char *const *interpreter; /* its words; empty for an executable */
    char *const *arguments;
    char **environment;
    const char *folder; /* may be NULL */
    int64_t iterations; /* that the user wants, or 0 */
} FrameworkQuery;

/* What a framework prints of a benchmark's last round. */
typedef struct {
    int64_t iterations;
    double wall_ns, cpu_ns; /* of each iteration; the second is NAN if it gives none */
} FrameworkTime;

typedef struct {
    const char *name;

    /* It runs nothing. */
    bool (*recognises)(const char *file, Slice content, char *const *arguments);

    /*
     * For a target that is a folder; both may be NULL. The first says whether a file at any depth
     * may be its own. The second says whether a script is nothing to run by itself.
     */
    bool (*searches)(const char *file);
    bool (*is_helper)(const char *file);

    /* May be NULL. */
    bool (*read_needs)(const char *file, FrameworkNeeds *needs, GError **error);

    /* Adds to an array of FrameworkCase. */
    bool (*list)(const FrameworkQuery *query, GPtrArray *cases, GError **error);

    /*
     * For a native run. Without these two, its timer is followed by marks. The first gives one more
     * argument, with which it runs long enough to be timed; with 0 it chooses the iterations.
     */
    char *(*make_time_argument)(int64_t iterations);
    bool (*read_time)(char **lines, const char *identity, FrameworkTime *time);

    /* Gives a word that goes first among those for its interpreter. May be NULL. */
    const char *(*interpreter_option)(void);

    const char *php_code;    /* runs in place of the file, which is its first argument; or NULL */
    const char *python_code; /* the same, or in place of "-m" and a module */
    const char *job;         /* its word for benchcli-frameworks.so, if it needs that; or NULL */
    const char *const *variables; /* names and values in turn, unless the user sets them; or NULL */
    const char *failure; /* a pattern for output that means that a benchmark failed; or NULL */
    const char *if_nothing_counts; /* the likely cause */
} Framework;

extern const Framework framework_phpbench, framework_google_benchmark, framework_go;
extern const Framework framework_pytest, framework_phpunit, framework_criterion, framework_catch2;
extern const Framework framework_vitest, framework_tinybench;

enum { FRAMEWORK_USUAL_ITERATIONS = 100 };

/* NULL for a file of none. */
const Framework *framework_find(const char *file, char *const *arguments);

/* Whether a folder's file at any depth is a framework's. */
bool framework_takes_from_folder(const char *file);

/* Adds the library that takes charge of that benchmark, if `framework`, which may be NULL, has a
 * job. */
bool framework_preload(const Framework *framework, const FrameworkCase *one, char ***environment,
                       GError **error);

GPtrArray *framework_cases_new(void);

/* For the frameworks themselves. */

/* Takes over the name. The arguments are `first`, which may be NULL, and then `more`. */
FrameworkCase *framework_add_case(GPtrArray *cases, char *name, char *const *first,
                                  const char *const *more);

/*
 * The lines that the words of the query and `more` print. NULL if they fail, unless they have
 * printed `excuse`, which may be NULL.
 */
char **framework_ask(const FrameworkQuery *query, const char *const *more, const char *excuse,
                     GError **error);

/* Starts a line of JSON with which our own script lists a benchmark. */
#define FRAMEWORK_CASE_PREFIX "benchcli-case "

#define FRAMEWORK_PHP_CODE(asset) ((asset) + sizeof "<?php" - 1)

/*
 * For a script that takes a job as its last word. Given only the iterations, it lists the name, the
 * long name, the iterations and the job of each benchmark.
 */
bool framework_ask_script(const FrameworkQuery *query, GStrvBuilder *words,
                          int64_t usual_iterations, GPtrArray *cases, GError **error);

bool framework_has_argument(char *const *arguments, const char *const *any_of);

/* For a benchmark that is known by its place, from 1, among those that its arguments run. */
const char *framework_identity_of(unsigned place);

/* Whether an ELF file holds this text. It comes in two parts, so that benchcli's own file does not.
 */
bool framework_holds_text(Slice content, const char *start, const char *rest);

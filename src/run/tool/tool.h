/* A measuring tool, set up for one benchmark. model/tools.def lists the tools. */
#pragma once

#include "model/tool_kind.h"
#include "run/collect/phase_stack.h"
#include "run/process/seed.h"
#include "run/process/work_tree.h"
#include "run/tool/valgrind.h"
#include "supervisor/protocol.h"

typedef struct ToolDriver ToolDriver;

/* For a native run that is the second witness of a counted one. */
typedef struct {
    bool is_on;
    GuardFlags guard_flags;
    struct Sampler *sampler; /* borrowed, or NULL */
} PairedRun;

typedef struct {
    const ToolKind *kind;
    const ToolDriver *driver;
    char *description;     /* the `tool` column */
    Valgrind *valgrind;    /* NULL if it simulates nothing */
    char *probe;           /* the library to load into the benchmark, or NULL */
    char *translations;    /* the folder where the engine's are kept, or NULL */
    char *fallback_reason; /* why the engine does not run, if no tool was asked for; or NULL */
    CheckoutPaths checkout;
    Seed seed;
    bool wants_phases, wants_profile;
    bool wants_data;        /* in the profile */
    bool wants_c_functions; /* the interpreter's own in the profile, and not the script's */

    PairedRun paired;

    /* These need the engine, or a paired run. */
    const char *waiting_option; /* with which sleep_us is real waiting, or NULL */
    char **functions;           /* patterns, each of which is a phase */
    int64_t requests;           /* that PHP serves, or 0 */
    bool follows_timer;         /* only what a framework times is counted */
    int64_t iterations;         /* that are imposed on the framework, or 0 */
    const char *identity;       /* of the framework's benchmark that counts, or NULL */
} Tool;

typedef struct {
    const Settings *settings;
    const char *name; /* of the benchmark */
    const char *executable;
    char **environment;
    GHashTable *answers; /* from helper commands, so that each is asked once */
    bool wants_phases;
} ToolRequest;

/*
 * The tool that the setting `tool` names, or else the engine if it can do the job, or else
 * cachegrind.
 */
Tool *tool_new(const ToolRequest *request, GError **error);
void tool_free(Tool *tool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tool, tool_free)

/* One run under a tool. */
typedef struct {
    const Tool *tool;
    const char *scratch; /* a private folder */
    const char *log;     /* a FIFO that all of the run's processes write to */
    PhaseTracker *tracker;
    RunData *data;
    char **environment; /* the benchmark's own */
    PhaseTree *phases;
} ToolRun;

/*
 * For a run in a checkout: the work tree, the checkout, and what every revision uses where it is,
 * even in the work tree. Otherwise NULL.
 */
char **tool_run_list_redirection(const ToolRun *run);

struct ToolDriver {
    /* Fills in the tool's description, and what else it needs. */
    bool (*set_up)(Tool *tool, const ToolRequest *request, GError **error);

    /* Changes the benchmark's words and environment so that it runs under the tool. */
    bool (*wrap_command)(const ToolRun *run, char ***words, char ***environment, GError **error);

    /* A reader follows the log as it comes, and completes the run's data when it finishes. */
    void *(*reader_new)(const ToolRun *run);
    void (*reader_feed)(void *reader, Slice log);
    void (*reader_finish)(void *reader, const ProcessEnd *end);
    void (*reader_free)(void *reader);

    bool has_busy_log; /* which may fill up to a megabyte before it is read */
};

#define TOOL(name, ...) extern const ToolDriver driver_##name;
#include "model/tools.def"
#undef TOOL

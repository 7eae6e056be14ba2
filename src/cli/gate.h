/* What `compare`, `run --baseline` and `trend` share: limits, a filter, and the verdict. */
#pragma once

#include "analysis/results/batch_picker.h"
#include "analysis/results/compare.h"
#include "analysis/results/limits.h"
#include "cli/command.h"
#include "model/rows/former_names.h"
#include "model/table/report.h"

extern const Option limit_options[];
extern const Option suite_options[];
extern const Option gate_options[];

typedef struct {
    const Settings *settings;
    Limits *limits;
    FormerNames *former_names;
    Regex *filter; /* or NULL */
    char *suite;   /* the file that limits were taken from, or NULL */
} Gate;

Gate *gate_new(const Settings *settings, GError **error);
/* Also takes those of the suite file that goes with the file `results`, if there is one. */
Gate *gate_new_with_suite(const Settings *settings, const char *results, GError **error);
void gate_free(Gate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gate, gate_free)

/* Takes the limits and former names of an array of Target. */
bool gate_add_targets(const Gate *gate, const GPtrArray *targets, GError **error);

/* As input_read_history, with each benchmark under its present name. */
bool gate_read_history(const Gate *gate, const char *path, ResultSink *sink, void *context,
                       GError **error);

/* Says which suite file gave limits: in the view or, for formats without one, on stderr. */
void gate_name_suite(const Gate *gate, Report *report);

/* One side's rows, and the file that their profiles are named from. */
typedef struct {
    const Results *rows;
    const char *file;
    const Results *not_run; /* of benchmarks that the latest batch lacks, or NULL */
} GateSide;

/* Prints nothing. `profiles` may be NULL. */
Comparison *gate_judge_sides(const Gate *gate, GateSide before, GateSide after,
                             const ProfileSource *profiles, GError **error);

/*
 * Adds the comparison to the report. A rise that another setup may explain gives EXIT_ERROR, but
 * sets no error.
 */
ExitCode gate_report(const Gate *gate, const Comparison *comparison, Report *report);

/* Both steps, with the causes. */
ExitCode gate_compare(const Gate *gate, GateSide before, GateSide after, Report *report,
                      GError **error);

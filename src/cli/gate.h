/* What `compare`, `run --baseline` and `trend` share: limits, a filter, and the verdict. */
#pragma once

#include "analysis/batches.h"
#include "analysis/limits.h"
#include "cli/command.h"
#include "model/report.h"

extern const Option limit_options[];
extern const Option gate_options[];

typedef struct {
    const Settings *settings;
    Limits *limits;
    Regex *filter; /* or NULL */
} Gate;

Gate *gate_new(const Settings *settings, GError **error);
void gate_free(Gate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gate, gate_free)

/* One side's rows, and the file that their profiles are named from. */
typedef struct {
    const Results *rows;
    const char *file;
} GateSide;

/* Adds the comparison to the report. */
ExitCode gate_compare(const Gate *gate, GateSide before, GateSide after, Report *report,
                      GError **error);

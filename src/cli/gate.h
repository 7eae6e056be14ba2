/* The gate's options, and its verdict as a report and an exit code. */
#pragma once

#include "cli/command.h"
#include "model/table/report.h"
#include "workflow/gate.h"

extern const Option limit_options[];
extern const Option suite_options[];
extern const Option gate_options[];

/* Says which suite file gave limits: in the view or, for formats without one, on stderr. */
void gate_name_suite(const Gate *gate, Report *report);

/* One side's rows, and the file that their profiles are named from. */
typedef struct {
    const Results *rows;
    const char *file;
    const Results *not_run; /* of benchmarks that the latest batch lacks, or NULL */
} GateSide;

/*
 * Adds the comparison to the report. A rise that another setup may explain gives EXIT_ERROR, but
 * sets no error.
 */
ExitCode gate_report(const Gate *gate, const Comparison *comparison, Report *report);

/* Both steps, with the causes. */
ExitCode gate_compare(const Gate *gate, GateSide before, GateSide after, Report *report,
                      GError **error);

/* Adds the table `times`, and what there is to say of the timing. `timings` may be NULL. */
void gate_report_timings(const Gate *gate, const Timings *timings, Report *report);

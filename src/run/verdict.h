/* Whether a run counts, and if not, what to tell the user. */
#pragma once

#include "run/capture.h"
#include "run/ledger.h"

typedef struct {
    const Benchmark *benchmark;
    ProcessOutcome outcome;
    Capture *capture;
    Ledger *ledger;
} Evidence;

/* Sets the row's status and exit code, and adds lines to `messages` unless the status is ok. */
void verdict_judge(const Evidence *evidence, const LedgerTotal *total, Result *row,
                   GPtrArray *messages);

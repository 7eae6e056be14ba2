/* Whether a run counts, and if not, what to tell the user. */
#pragma once

#include "run/capture.h"
#include "run/findings.h"

typedef struct {
    const Benchmark *benchmark;
    ProcessOutcome outcome;
    Capture *capture;
    Findings *findings;
} Evidence;

/* Sets the row's status and exit code, and adds its cause or any warnings to `messages`. */
void verdict_judge(const Evidence *evidence, Result *row, GPtrArray *messages);

/* Tells why a row is not ok, and how the output ended. */
void verdict_explain(const Result *row, const char *cause, const Capture *capture,
                     GPtrArray *messages);

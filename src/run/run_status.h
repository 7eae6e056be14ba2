/*
 * Decides a row's status (ok, failed, signal, timeout or incomplete), and words the message for it.
 */
#pragma once

#include "run/collect/run_data.h"
#include "run/output_capture.h"

typedef struct {
    const Benchmark *benchmark;
    ProcessOutcome outcome;
    OutputCapture *capture;
    RunData *data;
} Evidence;

/* Sets the row's status and exit code, and adds its cause or any warnings to `messages`.
 * Returns that cause, or NULL. */
char *run_status_judge(const Evidence *evidence, Result *row, GPtrArray *messages);

/* Tells why a row is not ok, and how the output ended. */
void run_status_explain(const Result *row, const char *cause, const OutputCapture *capture,
                        GPtrArray *messages);

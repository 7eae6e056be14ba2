/*
 * Keeps a hash and the last lines of a benchmark's output, and checks --expect, in bounded memory.
 */
#pragma once

#include "run/plan/benchmark.h"
#include "run/process/process.h"

typedef struct OutputCapture OutputCapture;

/* With no benchmark, it expects nothing. */
OutputCapture *output_capture_new(const Benchmark *benchmark);
void output_capture_free(OutputCapture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputCapture, output_capture_free)

/* For a prepare or build step, which has secrets that the benchmark does not. */
void output_capture_note_step(OutputCapture *capture, const char *command,
                              char *const *environment);

/* For STREAM_OUTPUT and STREAM_ERRORS. */
void output_capture_feed(OutputCapture *capture, Stream stream, Slice bytes);

/* The first output that means a failure, or NULL. */
const char *output_capture_failure(OutputCapture *capture);

/* Fails if expected output did not appear, or output that means a failure did. */
bool output_capture_finish(OutputCapture *capture, GError **error);

/* The `output_hash` column. */
char *output_capture_hash(const OutputCapture *capture);

/* The last lines of both streams, printable, with the secrets that it was given masked. */
char **output_capture_last_lines(const OutputCapture *capture);

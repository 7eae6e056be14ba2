/* What benchcli keeps of a benchmark's output, in memory that does not grow with it. */
#pragma once

#include "run/benchmark.h"
#include "run/process.h"

typedef struct Capture Capture;

Capture *capture_new(const Benchmark *benchmark);
void capture_free(Capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)

/* For STREAM_OUTPUT and STREAM_ERRORS. */
void capture_feed(Capture *capture, Stream stream, Slice bytes);

/* Fails if expected output did not appear. */
bool capture_finish(Capture *capture, GError **error);

/* The `output_hash` column. */
char *capture_hash(const Capture *capture);

/* The last lines of both streams, printable. */
char **capture_last_lines(const Capture *capture);

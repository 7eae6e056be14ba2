/*
 * Adds up a run of self cost lines in the spelling that valgrind writes. The instructions of one
 * loop have the same few lines of counts, so it remembers each by its text.
 */
#pragma once

#include "parse/callgrind/reader.h"

enum { RUN_EVENT_LIMIT = 16 };

typedef struct CostRunReader CostRunReader;

typedef struct {
    const char *end;
    size_t line_count;              /* 0 if the first line is not plain */
    uint32_t sums[RUN_EVENT_LIMIT]; /* by column */
} CostRun;

/* For one number of events. NULL where it would not pay, or the processor lacks AVX2. */
CostRunReader *cost_run_reader_new(size_t event_count);

/* These two take NULL. */
void cost_run_reader_free(CostRunReader *runs);
void cost_run_reader_start_block(CostRunReader *runs);

/* `cursor` is at the reader's current line, which is a cost line. */
void cost_run_read(const CallgrindReader *reader, const char *cursor, CostRun *run);

/* For a cost line whose counts are not needed. Returns the next line, or `line` unless it is plain.
 */
const char *cost_line_skip(const CallgrindReader *reader, const char *line);

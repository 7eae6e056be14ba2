/* Spreads work over the processors. No thread outlives a call, so the caller may fork afterwards.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns when all are done. */
void parallel_for_each(const GPtrArray *items, GFunc work, void *context);

enum { PIPELINE_BATCH_COUNT = 4 };

/* Two stages of work, which pass the same few batches between them. */
typedef struct {
    void *batches[PIPELINE_BATCH_COUNT];
    bool (*fill)(void *batch, void *context); /* false for the last batch, which is still used */
    void *fill_context;
    bool (*use)(void *batch, void *context); /* false to stop */
    void *use_context;
} Pipeline;

/* Uses each batch in order on this thread, while another fills the next. False if `use` stopped. */
bool parallel_run_pipeline(const Pipeline *pipeline);

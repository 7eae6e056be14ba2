/* Which earlier batch a batch follows, for every command. Batches that follow each other are a
 * series. */
#pragma once

#include "model/rows/result.h"

/* A label, host or setup that is away for more batches has been replaced. */
enum { LONGEST_ABSENCE = 10 };

#define NO_EARLIER_BATCH SIZE_MAX

typedef struct {
    size_t earlier; /* the latest of the batches that are most alike: by label, then host, then
                       setup */
    size_t series; /* numbered from 0; of two that follow one batch, the more alike goes on with its
                      series */
} SeriesLink;

/* `rows` has one for each of a benchmark's batches, oldest first. The result is for g_free. */
SeriesLink *series_link(const Result *const *rows, size_t count);

static inline bool series_has_same_names(const Result *first, const Result *second)
{
    return strcmp(first->host, second->host) == 0 && strcmp(first->label, second->label) == 0;
}

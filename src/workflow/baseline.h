/* The rows that `run --baseline` compares with, from a file that is read before the runs. */
#pragma once

#include "analysis/results/batch_picker.h"
#include "run/plan/shard.h"
#include "workflow/gate.h"

typedef struct {
    const char *path; /* NULL without --baseline */
    BatchPicker *picker;
    Shard shard;
} Baseline;

bool baseline_read(const Baseline *baseline, const Gate *gate, GError **error);

/* Borrows the rows from the picker. */
Results *baseline_pick(const Baseline *baseline, const Results *measured);

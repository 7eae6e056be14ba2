/* What a change of one count means. */
#pragma once

#include "model/table/table.h"

/* From best to worst. */
typedef enum {
    VERDICT_HELPED,
    VERDICT_CHANGED_OUTPUT, /* a fall, but the benchmark may not have done the same job */
    VERDICT_NOISE,
    VERDICT_HURT,
    VERDICT_CLEARED,  /* a regression by the counts, which the clock has shown to be none */
    VERDICT_ACCEPTED, /* one that its commit says is intended */
    VERDICT_SETUP,
    VERDICT_REGRESSION,
    VERDICT_COUNT
} Verdict;

extern const char *const verdict_names[VERDICT_COUNT];
extern const Tone verdict_tones[VERDICT_COUNT];

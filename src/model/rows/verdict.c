#include "model/rows/verdict.h"

const char *const verdict_names[VERDICT_COUNT] = {
    "helped", "changed output", "noise", "hurt", "cleared", "accepted", "setup", "regression"};

const Tone verdict_tones[VERDICT_COUNT] = {
    [VERDICT_HELPED] = TONE_GOOD, [VERDICT_REGRESSION] = TONE_BAD};

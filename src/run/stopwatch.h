/* Follows the probe's messages in a native run, and gives each phase its time and memory. */
#pragma once

#include "run/phase_stack.h"
#include "supervisor/protocol.h"

typedef struct Stopwatch Stopwatch;

Stopwatch *stopwatch_new(PhaseTracker *tracker, Findings *findings);
void stopwatch_free(Stopwatch *stopwatch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stopwatch, stopwatch_free)

void stopwatch_feed(Stopwatch *stopwatch, Slice log);

/* Completes the findings. */
void stopwatch_finish(Stopwatch *stopwatch, const ProcessEnd *end);

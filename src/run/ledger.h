/*
 * Follows valgrind's log while a process tree runs, and counts each instruction once: a forked
 * child's inherited counts are taken off, and the counts that an exec drops are put back.
 */
#pragma once

#include "model/profile.h"
#include "run/benchmark.h"
#include "run/phase_stack.h"

typedef struct Ledger Ledger;

/* `folder` is where valgrind writes a profile for each process. */
Ledger *ledger_new(const char *folder, const Benchmark *benchmark, PhaseTracker *tracker,
                   Findings *findings);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

void ledger_feed(Ledger *ledger, Slice log);

/* Completes the findings. `had_children` is what the kernel saw. */
void ledger_finish(Ledger *ledger, bool had_children);

/* The whole tree's profile, if it was kept. */
Profile *ledger_take_profile(Ledger *ledger);

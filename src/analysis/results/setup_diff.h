/* Compares the setups of two rows: tool, caches, runtime, libc and host. */
#pragma once

#include "model/result.h"

/* Each gives a phrase such as "runtime php-8.2.1 -> php-8.3.0", or "" if there is no difference. */

/* The tool, its options and the cache geometry: counts from two of these cannot be compared. */
char *setup_conflicts(const Result *before, const Result *after);

/* Those, and the versions of valgrind, the runtime and libc. */
char *setup_changes(const Result *before, const Result *after);

/*
 * Cachegrind runs a benchmark with the probe loaded, and the engine without. That moves libraries,
 * stack and heap, and so the counts. Between the two, a limit is at least what that can explain.
 */
Limit setup_allow_for_probe(Limit limit, const char *metric, const Result *before,
                            const Result *after);

/* All of the above, and also the host and the benchmark's output. */
char *setup_notes(const Result *before, const Result *after);

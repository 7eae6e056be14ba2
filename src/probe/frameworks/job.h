/*
 * Catch2 and Criterion.rs have no option for the number of iterations. This library sets it, and
 * marks their timers, alike under the engine and in a native run.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t iterations;
    uint64_t place; /* of the benchmark that counts among those that run, from 1; or 0 */
} Job;

extern Job job;

void job_set_timer(bool runs);
_Noreturn void job_fail(const char *message);

/* Each is called before the program starts. */
void catch2_take_charge(void);
void criterion_take_charge(void);

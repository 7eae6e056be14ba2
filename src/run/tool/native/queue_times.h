/* Adds up how long the threads of a native run were queued for a processor, or could not run. */
#pragma once

#include "base/slice.h"
#include "run/collect/unloaded_time.h"
#include "run/tool/process_table.h"

typedef struct {
    ProcessTable *threads;
    int64_t thread_count, processors;
    int64_t run_ns, queued_ns; /* so far */
    ObservedTimes sampled;
    int64_t last_runnable;
} QueueTimes;

QueueTimes queue_times_make(void);
void queue_times_clear(QueueTimes *times);

/* Takes the words of a PROBE_THREAD, and returns the thread's id. */
int64_t queue_times_add(QueueTimes *times, Slice words);

/* Takes the words of a PROBE_RUNNABLE. */
void queue_times_add_sample(QueueTimes *times, Slice words);

/* Completes a reading with what is known so far. */
ObservedTimes queue_times_read(const QueueTimes *times, int64_t clock_us, int64_t cpu_us);

/* Without samples, that takes threads that were nearly all seen to their ends, and did not overlap.
 */
bool queue_times_tell_waiting(const QueueTimes *times, ObservedTimes whole);

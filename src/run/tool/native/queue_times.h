/* Adds up how long the threads of a native run were queued for a processor. */
#pragma once

#include "base/slice.h"
#include "run/tool/process_table.h"

typedef struct {
    ProcessTable *threads;
    int64_t run_ns, queued_ns; /* so far */
} QueueTimes;

QueueTimes queue_times_make(void);
void queue_times_clear(QueueTimes *times);

/* Takes the words of a PROBE_THREAD, and returns the thread's id. */
int64_t queue_times_add(QueueTimes *times, Slice words);

/* In microseconds. NO_NUMBER if the threads that were seen have too little of the run's CPU time.
 */
int64_t queue_times_finish(const QueueTimes *times, int64_t cpu_us);

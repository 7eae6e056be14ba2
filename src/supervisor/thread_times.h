/*
 * Tells benchcli how long a native run's threads were queued for a processor. Linux forgets that
 * when a thread ends. These do nothing without a log.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

void thread_times_open(const char *log);
bool thread_times_are_wanted(void);

/* Gives the nanoseconds for which it has run or been queued. */
int64_t thread_times_send(pid_t thread);
void thread_times_send_all(pid_t process);

/* The nanoseconds for which the calling thread has been queued. */
int64_t thread_times_own_delay(void);

/* For time that the benchmark has lost to the calling thread, which counts as time in the queue. */
void thread_times_send_held(int64_t nanoseconds);

/* Sends a mark with a reading of the thread's process, as the probe would. */
void thread_times_send_mark(pid_t thread, const char *mark);

/*
 * Samples how many threads of the supervisor's tree can run, which tells waiting from work that
 * overlaps. Gives the milliseconds until the next sample.
 */
int thread_times_send_runnable(int64_t started_us);

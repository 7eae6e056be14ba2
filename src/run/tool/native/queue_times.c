#include "run/tool/native/queue_times.h"

#include "base/number.h"

/* A process that ends still runs for a while after its last report. */
enum { LEAST_SEEN_PERCENT = 90, UNSEEN_US_PER_THREAD = 500 };

typedef struct {
    int64_t id;
    int64_t run_ns, queued_ns;
} Thread;

QueueTimes queue_times_make(void)
{
    return (QueueTimes){.threads = process_table_new(sizeof(Thread), g_free)};
}

void queue_times_clear(QueueTimes *times)
{
    process_table_free(times->threads);
}

static void raise_to(int64_t *known, int64_t latest, int64_t *sum)
{
    if (latest > *known)
        *sum = number_add_saturating(*sum, latest - *known);
    *known = MAX(*known, latest);
}

int64_t queue_times_add(QueueTimes *times, Slice words)
{
    int64_t id = number_take_word(&words);
    Thread *thread = process_table_find(times->threads, id);
    thread = thread ? thread : process_table_add(times->threads, id);
    raise_to(&thread->run_ns, number_take_word(&words), &times->run_ns);
    raise_to(&thread->queued_ns, number_take_word(&words), &times->queued_ns);
    return id;
}

int64_t queue_times_finish(const QueueTimes *times, int64_t cpu_us)
{
    g_autoptr(GPtrArray) threads = process_table_list(times->threads);
    int64_t seen_us = times->run_ns / 1000 + (int64_t)threads->len * UNSEEN_US_PER_THREAD;
    return times->run_ns > 0 && seen_us >= cpu_us / 100 * LEAST_SEEN_PERCENT
               ? times->queued_ns / 1000
               : NO_NUMBER;
}

#include "run/tool/native/queue_times.h"

#include "base/number.h"
#include "run/process/process.h"

/* A process that ends still runs for a while after its last report. */
enum { UNSEEN_US_PER_THREAD = 500 };

/* Of the CPU time that may go unseen, and of the wall time for which threads may overlap. */
#define TOLERANCE 0.1

typedef struct {
    int64_t id;
    int64_t run_ns, queued_ns;
} Thread;

QueueTimes queue_times_make(void)
{
    return (QueueTimes){.threads = process_table_new(sizeof(Thread), g_free),
                        .processors = count_usable_processors(),
                        .last_runnable = 1};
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
    times->thread_count += !thread && id > 0;
    thread = thread ? thread : process_table_add(times->threads, id);
    raise_to(&thread->run_ns, number_take_word(&words), &times->run_ns);
    raise_to(&thread->queued_ns, number_take_word(&words), &times->queued_ns);
    return id;
}

static void add_span(QueueTimes *times, int64_t span_us, int64_t runnable)
{
    int64_t *sum = runnable > 0 ? &times->sampled.busy : &times->sampled.idle;
    *sum = number_add_saturating(*sum, span_us);
    times->sampled.usable = number_add_saturating(times->sampled.usable,
                                                  span_us * CLAMP(runnable, 0, times->processors));
}

/* A sample stands for the time from halfway to the one before, to halfway to the next. */
void queue_times_add_sample(QueueTimes *times, Slice words)
{
    int64_t span_us = number_take_word(&words);
    int64_t half_us = CLAMP(span_us, 0, INT32_MAX) / 2;
    add_span(times, half_us, times->last_runnable);
    add_span(times, half_us, times->last_runnable = number_take_word(&words));
}

ObservedTimes queue_times_read(const QueueTimes *times, int64_t clock_us, int64_t cpu_us)
{
    ObservedTimes reading = times->sampled;
    reading.wall = clock_us;
    reading.cpu = cpu_us;
    reading.queued = times->queued_ns / 1000;
    return reading;
}

bool queue_times_tell_waiting(const QueueTimes *times, ObservedTimes whole)
{
    double seen_us =
        (double)times->run_ns / 1000 + (double)times->thread_count * UNSEEN_US_PER_THREAD;
    return whole.idle + whole.busy > 0 ||
           (times->run_ns > 0 && seen_us >= (1 - TOLERANCE) * (double)whole.cpu &&
            (double)whole.cpu + (double)whole.queued <= (1 + TOLERANCE) * (double)whole.wall);
}

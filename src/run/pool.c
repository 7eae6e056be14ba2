#include "run/pool.h"

enum { PROGRESS_INTERVAL_US = 200000 };

/* What the runs of one benchmark share. */
typedef struct {
    GMutex lock;
    bool is_warm;
} WarmupState;

typedef struct {
    const Benchmark *benchmark;
    WarmupState *warmup;
    bool is_extra;
    Measurement *measurement;
    GError *error;
    bool has_ended; /* only the caller's thread uses this */
} Job;

typedef struct {
    const RunContext *context;
    const PoolObserver *observer;
    GAsyncQueue *ended;
    size_t ended_count;
} Pool;

/* A warm-up that fails ends the warming. The measured runs will report the failure. */
static bool warm_up(Job *job, const RunContext *context)
{
    for (int64_t i = 0;
         i < job->benchmark->warmups && !job->warmup->is_warm && !context->interrupt->is_requested;
         i++) {
        g_autoptr(Measurement) dropped = measure(job->benchmark, context, &job->error);
        if (!dropped || !measurement_is_ok(dropped))
            break;
    }
    job->warmup->is_warm = true;

    return !job->error;
}

static void work(void *data, void *context)
{
    Job *job = data;
    const Pool *pool = context;
    g_autoptr(GMutexLocker) turn = g_mutex_locker_new(&job->warmup->lock);
    bool is_warm = warm_up(job, pool->context);
    /* Runs with a prepare step take turns, or one's step would change another's files. */
    if (!job->benchmark->prepare)
        g_clear_pointer(&turn, g_mutex_locker_free);
    if (is_warm && !pool->context->interrupt->is_requested)
        job->measurement = measure(job->benchmark, pool->context, &job->error);
    if (job->measurement && !job->is_extra)
        measurement_add_second_run(job->measurement, pool->context, &job->error);
    if (job->error)
        interrupt_request(pool->context->interrupt);
    g_async_queue_push(pool->ended, job);
}

static GArray *list_jobs(Round round, WarmupState *warmups)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    for (size_t i = 0; i < round.benchmarks->len; i++) {
        Job job = {.benchmark = round.benchmarks->pdata[i], .warmup = &warmups[i]};
        g_mutex_init(&warmups[i].lock);
        warmups[i].is_warm = job.is_extra = round.extra_runs > 0;
        for (int64_t run = 0; run < (job.is_extra ? round.extra_runs : job.benchmark->runs); run++)
            g_array_append_val(jobs, job);
    }
    return jobs;
}

static void wait_for(Pool *pool, const Job *job, size_t total)
{
    while (!job->has_ended) {
        Progress progress = {pool->ended_count, total, job->benchmark->blank_row->benchmark};
        pool->observer->show_progress(progress, pool->observer->context);
        Job *ended = g_async_queue_timeout_pop(pool->ended, PROGRESS_INTERVAL_US);
        if (ended) {
            ended->has_ended = true;
            pool->ended_count++;
        }
    }
}

/* Keeps the first error in `*first`. */
static void deliver(const Pool *pool, Job *job, GError **first)
{
    g_autoptr(Measurement) measurement = job->measurement;
    g_autoptr(GError) error = job->error;
    if (measurement &&
        !pool->observer->deliver(measurement, pool->observer->context, error ? NULL : &error))
        interrupt_request(pool->context->interrupt);
    if (!*first)
        *first = g_steal_pointer(&error);
}

bool pool_run(Round round, size_t thread_count, const RunContext *context,
              const PoolObserver *observer, GError **error)
{
    g_autofree WarmupState *warmups = g_new0(WarmupState, round.benchmarks->len);
    g_autoptr(GArray) jobs = list_jobs(round, warmups);
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    Pool pool = {.context = context, .observer = observer, .ended = ended};
    GThreadPool *threads =
        g_thread_pool_new(work, &pool, (int)CLAMP(jobs->len, 1, thread_count), TRUE, error);
    if (!threads)
        return false;
    for (size_t i = 0; i < jobs->len; i++)
        g_thread_pool_push(threads, &g_array_index(jobs, Job, i), NULL);
    GError *first = NULL;
    for (size_t i = 0; i < jobs->len; i++) {
        wait_for(&pool, &g_array_index(jobs, Job, i), jobs->len);
        deliver(&pool, &g_array_index(jobs, Job, i), &first);
    }
    g_thread_pool_free(threads, FALSE, TRUE);
    if (first)
        g_propagate_error(error, first);
    return first == NULL;
}

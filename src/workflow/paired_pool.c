#include "workflow/paired_pool.h"

enum { PROGRESS_INTERVAL_US = 200000 };

typedef struct {
    const Runner *runner;
    const GPtrArray *jobs;
    GAsyncQueue *ended;
    int64_t started_us;
} Pool;

static void work(void *job, void *context)
{
    const Pool *pool = context;
    const PairedRuns *runs = job;
    if (!runs->fault && (runs->needs_pairs || *runs->counted_output))
        paired_runs_make(job, &(RunContext){NULL, pool->runner->interrupt});
    g_async_queue_push(pool->ended, job);
}

static void show_progress(const Pool *pool, const PairedRuns *job, size_t done)
{
    int64_t spent_us = g_get_monotonic_time() - pool->started_us;
    int seconds = (int)(spent_us / G_USEC_PER_SEC);
    g_autofree char *left = progress_time_left(spent_us, done, pool->jobs->len);
    g_autofree char *line =
        g_strdup_printf("[%zu/%u] %d:%02d%s %s, pair %d", done + 1, pool->jobs->len, seconds / 60,
                        seconds % 60, left, job->name, g_atomic_int_get(&job->pair_count) + 1);
    pool->runner->observer->progress(line);
}

static void wait_for_all(const Pool *pool)
{
    g_autoptr(GHashTable) ended = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < pool->jobs->len; i++) {
        while (!g_hash_table_contains(ended, pool->jobs->pdata[i])) {
            show_progress(pool, pool->jobs->pdata[i], g_hash_table_size(ended));
            void *job = g_async_queue_timeout_pop(pool->ended, PROGRESS_INTERVAL_US);
            if (job)
                g_hash_table_add(ended, job);
        }
    }
}

/* So that a large suite is no likelier to raise a false alarm than one benchmark. */
static void share_risk(const GPtrArray *jobs)
{
    size_t count = 0;
    for (size_t i = 0; i < jobs->len; i++)
        count += ((const PairedRuns *)jobs->pdata[i])->parts->len;
    for (size_t i = 0; i < jobs->len; i++) {
        GArray *parts = ((const PairedRuns *)jobs->pdata[i])->parts;
        for (size_t j = 0; j < parts->len; j++)
            g_array_index(parts, TimedPart, j).timing.part_count = count;
    }
}

bool paired_pool_run(const Runner *runner, const GPtrArray *jobs, GError **error)
{
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    Pool pool = {runner, jobs, ended, g_get_monotonic_time()};
    GThreadPool *threads =
        g_thread_pool_new(work, &pool, (int)CLAMP(jobs->len, 1, runner->jobs), TRUE, error);
    if (!threads)
        return false;
    share_risk(jobs);
    runner->observer->set_stage("timing: ");
    for (size_t i = 0; i < jobs->len; i++)
        g_thread_pool_push(threads, jobs->pdata[i], NULL);
    wait_for_all(&pool);
    g_thread_pool_free(threads, FALSE, TRUE);
    return !runner->interrupt->is_requested;
}

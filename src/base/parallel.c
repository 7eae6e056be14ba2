#include "base/parallel.h"

enum { MOST_THREADS = 8 };

typedef struct {
    const GPtrArray *items;
    GFunc work;
    void *context;
    int next;
} Job;

static void *take_items(void *data)
{
    Job *job = data;
    for (guint i; (i = (guint)g_atomic_int_add(&job->next, 1)) < job->items->len;)
        job->work(job->items->pdata[i], job->context);
    return NULL;
}

void parallel_for_each(const GPtrArray *items, GFunc work, void *context)
{
    Job job = {items, work, context, 0};
    GThread *threads[MOST_THREADS] = {NULL};
    for (size_t i = 1; i < MIN(MIN(items->len, MOST_THREADS), g_get_num_processors()); i++)
        threads[i] = g_thread_try_new(NULL, take_items, &job, NULL);
    take_items(&job);
    for (size_t i = 0; i < MOST_THREADS; i++)
        if (threads[i])
            g_thread_join(threads[i]);
}

typedef struct {
    const Pipeline *pipeline;
    GMutex lock;
    GCond change;
    size_t filled_count, used_count;
    bool has_filled_last, has_stopped;
} PipelineRun;

static void *batch_at(const Pipeline *pipeline, size_t number)
{
    return pipeline->batches[number % PIPELINE_BATCH_COUNT];
}

static void *fill_batches(void *data)
{
    PipelineRun *run = data;
    const Pipeline *pipeline = run->pipeline;
    for (bool goes_on = true; goes_on;) {
        goes_on = pipeline->fill(batch_at(pipeline, run->filled_count), pipeline->fill_context);
        g_mutex_lock(&run->lock);
        run->filled_count++;
        run->has_filled_last = !goes_on;
        g_cond_signal(&run->change);
        while (run->filled_count - run->used_count == PIPELINE_BATCH_COUNT && !run->has_stopped)
            g_cond_wait(&run->change, &run->lock);
        goes_on &= !run->has_stopped;
        g_mutex_unlock(&run->lock);
    }
    return NULL;
}

static void use_batches(PipelineRun *run)
{
    const Pipeline *pipeline = run->pipeline;
    for (bool goes_on = true; goes_on;) {
        bool is_used = pipeline->use(batch_at(pipeline, run->used_count), pipeline->use_context);
        g_mutex_lock(&run->lock);
        run->used_count++;
        run->has_stopped = !is_used;
        g_cond_signal(&run->change);
        while (is_used && run->used_count == run->filled_count && !run->has_filled_last)
            g_cond_wait(&run->change, &run->lock);
        goes_on = is_used && run->used_count < run->filled_count;
        g_mutex_unlock(&run->lock);
    }
}

/* The first batch is filled. False if no thread could be had, and then nothing was done. */
static bool run_on_two_threads(PipelineRun *run)
{
    g_mutex_init(&run->lock);
    g_cond_init(&run->change);
    GThread *filler = g_thread_try_new(NULL, fill_batches, run, NULL);
    if (filler) {
        use_batches(run);
        g_thread_join(filler);
    }
    g_cond_clear(&run->change);
    g_mutex_clear(&run->lock);
    return filler != NULL;
}

bool parallel_run_pipeline(const Pipeline *pipeline)
{
    void *first = pipeline->batches[0];
    PipelineRun run = {.pipeline = pipeline, .filled_count = 1};
    /* A job of one batch needs no thread, and a longer one goes on here until it gets one. */
    while (pipeline->fill(first, pipeline->fill_context)) {
        if (g_get_num_processors() > 1 && run_on_two_threads(&run))
            return !run.has_stopped;
        if (!pipeline->use(first, pipeline->use_context))
            return false;
    }
    return pipeline->use(first, pipeline->use_context);
}

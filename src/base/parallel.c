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

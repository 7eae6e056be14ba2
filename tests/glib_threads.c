/*
 * Tells ThreadSanitizer what GLib does, since GLib is not built with it and has locks of its own.
 * scripts/test-threads links this into benchcli, in front of the library.
 */
#include <dlfcn.h>
#include <glib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __tsan_acquire(void *address);
void __tsan_release(void *address);
void __tsan_read8(const void *address);
void __tsan_write8(const void *address);
const char *__tsan_default_suppressions(void);

/* The links of GLib's queues are made and freed under its own lock. */
const char *__tsan_default_suppressions(void)
{
    return "race:g_queue_pop_tail\n";
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* What it looks up only once is under such a lock too. */
__attribute__((constructor)) static void look_up_folders(void)
{
    g_get_tmp_dir();
    g_get_home_dir();
}

#define REAL(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(&(name)) real;                                                           \
        real = real ? real : (__typeof__(real))dlsym(RTLD_NEXT, #name);                            \
    })

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

void g_async_queue_push(GAsyncQueue *queue, void *data)
{
    __tsan_release(queue);
    REAL(g_async_queue_push)(queue, data);
}

void *g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    void *data = REAL(g_async_queue_timeout_pop)(queue, timeout);
    __tsan_acquire(queue);
    return data;
}

/* A job follows its push, and the end of the pool follows each job. Two jobs have no order. */
typedef struct {
    GFunc work;
    void *context;
} Pool;

static void do_job(void *job, void *data)
{
    Pool *pool = data;
    __tsan_acquire(&pool->work);
    pool->work(job, pool->context);
    __tsan_release(&pool->context);
}

GThreadPool *g_thread_pool_new(GFunc work, void *context, int count, gboolean is_exclusive,
                               GError **error)
{
    Pool *pool = g_memdup2(&(Pool){work, context}, sizeof(Pool));
    return REAL(g_thread_pool_new)(do_job, pool, count, is_exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *threads, void *job, GError **error)
{
    __tsan_release(&((Pool *)threads->user_data)->work);
    return REAL(g_thread_pool_push)(threads, job, error);
}

void g_thread_pool_free(GThreadPool *threads, gboolean drops_jobs, gboolean waits)
{
    Pool *pool = threads->user_data;
    REAL(g_thread_pool_free)(threads, drops_jobs, waits);
    __tsan_acquire(&pool->context);
    g_free(pool);
}

/* A use of a container counts as one of its first bytes, or else races on it would go unseen. */

void *g_hash_table_lookup(GHashTable *table, const void *key)
{
    __tsan_read8(table);
    return REAL(g_hash_table_lookup)(table, key);
}

gboolean g_hash_table_contains(GHashTable *table, const void *key)
{
    __tsan_read8(table);
    return REAL(g_hash_table_contains)(table, key);
}

gboolean g_hash_table_insert(GHashTable *table, void *key, void *value)
{
    __tsan_write8(table);
    return REAL(g_hash_table_insert)(table, key, value);
}

gboolean g_hash_table_add(GHashTable *table, void *key)
{
    __tsan_write8(table);
    return REAL(g_hash_table_add)(table, key);
}

void g_ptr_array_add(GPtrArray *array, void *data)
{
    __tsan_write8(&array->len);
    REAL(g_ptr_array_add)(array, data);
}

GArray *g_array_append_vals(GArray *array, const void *data, guint count)
{
    __tsan_write8(&array->len);
    return REAL(g_array_append_vals)(array, data, count);
}

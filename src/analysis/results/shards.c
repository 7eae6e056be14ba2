#include "analysis/results/shards.h"

/* Shards that wait in a queue longer than this need --one-batch. */
enum { LONGEST_WAIT = 12 * 3600 };

typedef struct {
    FileBatch *first;
    const char *revision;
    GHashTable *files;
    GHashTable *times; /* from benchmark to the time of its shard */
} Group;

static const Result *row_at(const FileBatch *batch, size_t index)
{
    return batch->rows->pdata[index];
}

/* Benchmarks outside git have no revision, and so go with any. */
static const char *revision_of(const FileBatch *batch)
{
    const char *revision = "";
    for (size_t i = 0; i < batch->rows->len && !*revision; i++)
        revision = row_at(batch, i)->revision;
    return revision;
}

static bool belongs_to(const Group *group, const FileBatch *batch)
{
    const char *revision = revision_of(batch);
    if (!group->first || batch->time - group->first->time > LONGEST_WAIT ||
        g_hash_table_contains(group->files, GSIZE_TO_POINTER(batch->file)) ||
        (*revision && *group->revision && strcmp(revision, group->revision) != 0) ||
        strcmp(row_at(batch, 0)->label, row_at(group->first, 0)->label) != 0)
        return false;
    /* A batch with a shard's own time may be a copy of it. */
    for (size_t i = 0; i < batch->rows->len; i++) {
        const int64_t *time = g_hash_table_lookup(group->times, row_at(batch, i)->benchmark);
        if (time && *time != batch->time)
            return false;
    }
    return true;
}

static int compare_by_time(const void *left, const void *right)
{
    return number_compare(&(*(const FileBatch *const *)left)->time,
                          &(*(const FileBatch *const *)right)->time);
}

void shards_group(GPtrArray *batches, bool is_one_batch)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) times = g_hash_table_new(g_str_hash, g_str_equal);
    Group group = {NULL, "", files, times};
    g_ptr_array_sort(batches, compare_by_time);
    for (size_t i = 0; i < batches->len; i++) {
        FileBatch *batch = batches->pdata[i];
        if (is_one_batch ? i == 0 : !belongs_to(&group, batch)) {
            group = (Group){batch, "", files, times};
            g_hash_table_remove_all(files);
            g_hash_table_remove_all(times);
        }
        batch->first_shard = group.first;
        if (!*group.revision)
            group.revision = revision_of(batch);
        g_hash_table_add(files, GSIZE_TO_POINTER(batch->file));
        for (size_t j = 0; j < batch->rows->len; j++)
            g_hash_table_insert(times, (void *)row_at(batch, j)->benchmark, &batch->time);
    }
}

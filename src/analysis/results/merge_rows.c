#include "analysis/results/merge_rows.h"

#include <stdlib.h>

/* One benchmark's rows in one batch. */
typedef struct {
    Results *rows;
    size_t written; /* the target has so many of the first rows */
} Part;

typedef struct {
    int64_t time;
    GPtrArray *parts;
    GHashTable *by_benchmark;
    GHashTable *sources; /* a set of the JoinSources that it came from */
    bool is_in_target;
} Batch;

typedef struct {
    const bool *is_compared;
    GHashTable *by_time;
    GPtrArray *batches;
} Joiner;

static void part_free(void *data)
{
    Part *part = data;
    g_ptr_array_unref(part->rows);
    g_free(part);
}

static void batch_free(void *data)
{
    Batch *batch = data;
    g_ptr_array_unref(batch->parts);
    g_hash_table_unref(batch->by_benchmark);
    g_hash_table_unref(batch->sources);
    g_free(batch);
}

static const Result *first_row(const Part *part)
{
    return part->rows->pdata[0];
}

static Part *find_part(Batch *batch, const char *benchmark)
{
    Part *part = g_hash_table_lookup(batch->by_benchmark, benchmark);
    if (!part) {
        part = g_new(Part, 1);
        *part = (Part){g_ptr_array_new(), 0};
        g_ptr_array_add(batch->parts, part);
        g_hash_table_insert(batch->by_benchmark, (void *)benchmark, part);
    }
    return part;
}

static GPtrArray *split_into_batches(const JoinSource *source)
{
    GPtrArray *batches = g_ptr_array_new();
    g_autoptr(GHashTable) by_time = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < source->rows->len; i++) {
        Result *row = source->rows->pdata[i];
        Batch *batch = g_hash_table_lookup(by_time, &row->time_utc);
        if (!batch) {
            batch = g_new(Batch, 1);
            *batch = (Batch){row->time_utc, g_ptr_array_new_with_free_func(part_free),
                             g_hash_table_new(g_str_hash, g_str_equal),
                             g_hash_table_new(NULL, NULL), source->is_target};
            g_hash_table_add(batch->sources, (void *)source);
            g_hash_table_insert(by_time, &row->time_utc, batch);
            g_ptr_array_add(batches, batch);
        }
        Part *part = find_part(batch, row->benchmark);
        g_ptr_array_add(part->rows, row);
        part->written += source->is_target;
    }
    return batches;
}

/* A profile goes by its file's name, as the folder that holds it may have been copied. */
static char *identity_of(const Joiner *joiner, const Result *original)
{
    g_autofree char *profile = g_path_get_basename(original->profile);
    Result row = *original;
    row.profile = profile;
    row.time_utc = NO_NUMBER;
    GString *text = g_string_new("");
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        if (joiner->is_compared[i])
            cell_append_csv(g_string_append_c(text, ','),
                            result_field_column_type(&result_fields[i]),
                            result_get(&row, &result_fields[i]));
    return g_string_free(text, FALSE);
}

/* The rows of `part` that `other` lacks. Repeated runs give equal rows, so they are counted. */
static Results *rows_beyond(const Joiner *joiner, const Part *part, const Part *other)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Results *beyond = g_ptr_array_new();
    for (size_t i = 0; i < other->rows->len + part->rows->len; i++) {
        bool is_own = i >= other->rows->len;
        Result *row = is_own ? part->rows->pdata[i - other->rows->len] : other->rows->pdata[i];
        char *identity = identity_of(joiner, row);
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, identity)) + (is_own ? -1 : 1);
        g_hash_table_insert(counts, identity, GINT_TO_POINTER(count));
        if (count < 0)
            g_ptr_array_add(beyond, row);
    }
    return beyond;
}

static bool part_is_within(const Joiner *joiner, const Part *part, const Part *other)
{
    g_autoptr(Results) beyond = other ? rows_beyond(joiner, part, other) : NULL;
    return beyond && beyond->len == 0;
}

static const Part *counterpart(const Part *part, const Batch *other)
{
    return g_hash_table_lookup(other->by_benchmark, first_row(part)->benchmark);
}

/* One may be a copy of the other, taken while it was still being written. */
static bool may_be_one_invocation(const Joiner *joiner, const Batch *batch, const Batch *other)
{
    for (size_t i = 0; i < batch->parts->len; i++) {
        const Part *part = batch->parts->pdata[i];
        const Part *twin = counterpart(part, other);
        if (twin && !part_is_within(joiner, part, twin) && !part_is_within(joiner, twin, part))
            return false;
    }
    return true;
}

static void absorb(const Joiner *joiner, Batch *batch, const Batch *more)
{
    for (size_t i = 0; i < more->parts->len; i++) {
        const Part *part = more->parts->pdata[i];
        Part *own = find_part(batch, first_row(part)->benchmark);
        g_ptr_array_extend_and_steal(own->rows, rows_beyond(joiner, part, own));
        own->written += part->written;
    }
    GHashTableIter sources;
    g_hash_table_iter_init(&sources, more->sources);
    for (void *source; g_hash_table_iter_next(&sources, &source, NULL);)
        g_hash_table_add(batch->sources, source);
    if (more->is_in_target)
        batch->time = more->time;
    batch->is_in_target |= more->is_in_target;
}

static gboolean is_among(void *source, void *unused G_GNUC_UNUSED, void *sources)
{
    return g_hash_table_contains(sources, source);
}

static bool share_a_source(const Batch *batch, const Batch *other)
{
    return g_hash_table_find(batch->sources, is_among, other->sources) != NULL;
}

/* Another invocation that began in the same second moves on to the next free one. */
static void place(Joiner *joiner, Batch *batch)
{
    for (Batch *there; (there = g_hash_table_lookup(joiner->by_time, &batch->time));
         batch->time++) {
        if (!share_a_source(batch, there) && may_be_one_invocation(joiner, batch, there)) {
            absorb(joiner, there, batch);
            batch_free(batch);
            return;
        }
    }
    g_hash_table_insert(joiner->by_time, &batch->time, batch);
    g_ptr_array_add(joiner->batches, batch);
}

static bool is_within_window(const Batch *batch, const Batch *other)
{
    return llabs(batch->time - other->time) <= SHARD_WINDOW_SECONDS;
}

/* Benchmarks outside git have no revision, and so go with any. */
static const char *revision_of(const Batch *batch)
{
    const char *revision = "";
    for (size_t i = 0; i < batch->parts->len && !*revision; i++)
        revision = first_row(batch->parts->pdata[i])->revision;
    return revision;
}

static bool are_shards(const Batch *batch, const Batch *other)
{
    const char *revisions[] = {revision_of(batch), revision_of(other)};
    if (!is_within_window(batch, other) || share_a_source(batch, other) ||
        (*revisions[0] && *revisions[1] && strcmp(revisions[0], revisions[1]) != 0) ||
        strcmp(first_row(batch->parts->pdata[0])->label,
               first_row(other->parts->pdata[0])->label) != 0)
        return false;
    for (size_t i = 0; i < batch->parts->len; i++)
        if (counterpart(batch->parts->pdata[i], other))
            return false;
    return true;
}

/* A shard that was joined once has lost its own time, and is known again by its rows. */
static bool is_joined_shard_of(const Joiner *joiner, const Batch *batch, const Batch *other)
{
    if (batch->parts->len >= other->parts->len || share_a_source(batch, other))
        return false;
    for (size_t i = 0; i < batch->parts->len; i++)
        if (!part_is_within(joiner, batch->parts->pdata[i],
                            counterpart(batch->parts->pdata[i], other)))
            return false;
    return true;
}

static bool is_repeat(const Joiner *joiner, const GPtrArray *nights, size_t index)
{
    const Batch *batch = nights->pdata[index];
    for (int direction = -1; direction <= 1 && !batch->is_in_target; direction += 2) {
        for (size_t i = index + (size_t)direction;
             i < nights->len && is_within_window(batch, nights->pdata[i]); i += (size_t)direction)
            if (is_joined_shard_of(joiner, batch, nights->pdata[i]))
                return true;
    }
    return false;
}

static int compare_batches(const void *left, const void *right)
{
    return number_compare(&(*(const Batch *const *)left)->time,
                          &(*(const Batch *const *)right)->time);
}

/* Borrows the batches. */
static GPtrArray *join_shards(const Joiner *joiner)
{
    GPtrArray *nights = g_ptr_array_new();
    g_ptr_array_sort(joiner->batches, compare_batches);
    for (size_t i = 0; i < joiner->batches->len; i++) {
        Batch *batch = joiner->batches->pdata[i];
        if (i > 0 && are_shards(batch, nights->pdata[nights->len - 1]))
            absorb(joiner, nights->pdata[nights->len - 1], batch);
        else
            g_ptr_array_add(nights, batch);
    }
    return nights;
}

static void add_new_rows(const Batch *batch, Results *rows)
{
    for (size_t i = 0; i < batch->parts->len; i++) {
        const Part *part = batch->parts->pdata[i];
        for (size_t j = part->written; j < part->rows->len; j++) {
            ((Result *)part->rows->pdata[j])->time_utc = batch->time;
            g_ptr_array_add(rows, part->rows->pdata[j]);
        }
    }
}

Results *results_join(const GArray *sources, const bool is_compared[RESULT_FIELD_COUNT],
                      size_t *repeat_count)
{
    g_autoptr(GHashTable) by_time = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(batch_free);
    Joiner joiner = {is_compared, by_time, batches};
    for (size_t i = 0; i < sources->len; i++) {
        g_autoptr(GPtrArray) own = split_into_batches(&g_array_index(sources, JoinSource, i));
        for (size_t j = 0; j < own->len; j++)
            place(&joiner, own->pdata[j]);
    }
    g_autoptr(GPtrArray) nights = join_shards(&joiner);
    Results *rows = g_ptr_array_new();
    *repeat_count = 0;
    for (size_t i = 0; i < nights->len; i++) {
        if (is_repeat(&joiner, nights, i))
            ++*repeat_count;
        else
            add_new_rows(nights->pdata[i], rows);
    }
    return rows;
}

#include "analysis/results/merge_rows.h"

#include "analysis/results/sample.h"
#include "analysis/results/shards.h"
#include "base/timestamp.h"
#include "model/extra_cells.h"

#include <inttypes.h>

#define INVOCATION_COLUMN "invocation"

enum { MINUTE = 60 };

/* A row that is in the history, or will be. */
typedef struct {
    const Result *row;
    const FileBatch *claimant; /* the last batch that had this row; each may have it only once */
} Known;

/* The known rows of one benchmark and phase whose invocations began in one second, or minute. */
typedef struct {
    GPtrArray *rows; /* of Known */
    const FileBatch *batch;
    size_t claimed_count; /* that batch has claimed at least so many of the first rows */
} Bucket;

struct Merge {
    GPtrArray *paths;
    GPtrArray *batches;       /* of FileBatch */
    GHashTable *file_batches; /* those of the file that is being read, by time */
    bool is_one_batch;
    GHashTable *minutes; /* in which the files' rows began or will stand */
    GHashTable *times;   /* of all the batches in the history and the files */
    Results *history_rows;
    GPtrArray *known;
    GHashTable *buckets;
    GHashTable *copies; /* the files in which a row was known, by number */
    Results *added;
    size_t edited_count;
};

static void batch_free(void *batch)
{
    g_ptr_array_unref(((FileBatch *)batch)->rows);
    g_free(batch);
}

static void bucket_free(void *bucket)
{
    g_ptr_array_unref(((Bucket *)bucket)->rows);
    g_free(bucket);
}

static GHashTable *number_set_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void number_set_add(GHashTable *set, int64_t number)
{
    if (!g_hash_table_contains(set, &number))
        g_hash_table_add(set, g_memdup2(&number, sizeof number));
}

Merge *merge_new(void)
{
    Merge *merge = g_new(Merge, 1);
    *merge = (Merge){.paths = g_ptr_array_new(),
                     .batches = g_ptr_array_new_with_free_func(batch_free),
                     .file_batches = g_hash_table_new(g_int64_hash, g_int64_equal),
                     .minutes = number_set_new(),
                     .times = number_set_new(),
                     .history_rows = results_new(),
                     .known = g_ptr_array_new_with_free_func(g_free),
                     .buckets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, bucket_free),
                     .copies = g_hash_table_new(NULL, NULL),
                     .added = results_new()};
    return merge;
}

void merge_free(Merge *merge)
{
    if (!merge)
        return;
    g_ptr_array_unref(merge->paths);
    g_ptr_array_unref(merge->batches);
    g_hash_table_unref(merge->file_batches);
    g_hash_table_unref(merge->minutes);
    g_hash_table_unref(merge->times);
    g_ptr_array_unref(merge->history_rows);
    g_ptr_array_unref(merge->known);
    g_hash_table_unref(merge->buckets);
    g_hash_table_unref(merge->copies);
    g_ptr_array_unref(merge->added);
    g_free(merge);
}

/* The cell is "t" and a time, which a spreadsheet leaves alone. NO_NUMBER if the row has none. */
static int64_t recorded_invocation(const Result *row)
{
    Slice cell = extra_cells_find(row->extra_cells, INVOCATION_COLUMN);
    int64_t time = 0;
    return slice_take_prefix(&cell, "t") && timestamp_parse(cell, &time) ? time : NO_NUMBER;
}

static int64_t invocation_of(const Result *row)
{
    int64_t recorded = recorded_invocation(row);
    return recorded != NO_NUMBER ? recorded : row->time_utc;
}

static bool is_imprecise(const Result *row)
{
    return row->time_lacks_seconds && recorded_invocation(row) == NO_NUMBER;
}

void merge_start_file(Merge *merge, const char *path)
{
    g_ptr_array_add(merge->paths, (void *)path);
    g_hash_table_remove_all(merge->file_batches);
}

void merge_add_row(Merge *merge, const Result *row)
{
    FileBatch *batch = g_hash_table_lookup(merge->file_batches, &row->time_utc);
    if (!batch) {
        batch = g_new(FileBatch, 1);
        *batch = (FileBatch){merge->paths->len - 1, row->time_utc, results_new(), NULL};
        g_ptr_array_add(merge->batches, batch);
        g_hash_table_insert(merge->file_batches, &batch->time, batch);
    }
    g_ptr_array_add(batch->rows, result_copy(row));
    number_set_add(merge->times, row->time_utc);
    number_set_add(merge->minutes, row->time_utc / MINUTE);
    number_set_add(merge->minutes, invocation_of(row) / MINUTE);
}

void merge_join_shards(Merge *merge, bool is_one_batch)
{
    merge->is_one_batch = is_one_batch;
    shards_group(merge->batches, is_one_batch);
}

static Bucket *find_bucket(Merge *merge, char kind, int64_t time, const Result *row, bool may_add)
{
    g_autofree char *key =
        g_strdup_printf("%c%" PRId64 " %s\n%s", kind, time, row->benchmark, row->phase);
    Bucket *bucket = g_hash_table_lookup(merge->buckets, key);
    if (!bucket && may_add) {
        bucket = g_new(Bucket, 1);
        *bucket = (Bucket){g_ptr_array_new(), NULL, 0};
        g_hash_table_insert(merge->buckets, g_steal_pointer(&key), bucket);
    }
    return bucket;
}

/* A row is filed under its second and its minute, or else among those that have only a minute. */
enum { BY_SECOND = 's', BY_MINUTE = 'm', IMPRECISE = 'i', BY_BATCH_TIME = 'b' };

static void add_known(Merge *merge, const Result *row, const FileBatch *claimant)
{
    Known *known = g_new(Known, 1);
    *known = (Known){row, claimant};
    g_ptr_array_add(merge->known, known);
    int64_t time = invocation_of(row);
    g_ptr_array_add(find_bucket(merge, BY_MINUTE, time / MINUTE, row, true)->rows, known);
    if (is_imprecise(row))
        g_ptr_array_add(find_bucket(merge, IMPRECISE, time / MINUTE, row, true)->rows, known);
    else
        g_ptr_array_add(find_bucket(merge, BY_SECOND, time, row, true)->rows, known);
    if (time != row->time_utc)
        g_ptr_array_add(find_bucket(merge, BY_BATCH_TIME, row->time_utc, row, true)->rows, known);
}

bool merge_add_history_row(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    Merge *merge = context;
    number_set_add(merge->times, row->time_utc);
    if (g_hash_table_contains(merge->minutes, &(int64_t){invocation_of(row) / MINUTE}) ||
        g_hash_table_contains(merge->minutes, &(int64_t){row->time_utc / MINUTE})) {
        g_ptr_array_add(merge->history_rows, result_copy(row));
        add_known(merge, merge->history_rows->pdata[merge->history_rows->len - 1], NULL);
    }
    return true;
}

/* Either file may lack a column, so only the cells that both have can differ. */
static bool texts_differ(const char *first, const char *second)
{
    return *first && *second && strcmp(first, second) != 0;
}

static bool origins_differ(const Result *a, const Result *b)
{
    /* The folder that holds a profile may have been copied. */
    const char *profiles[] = {strrchr(a->profile, '/'), strrchr(b->profile, '/')};
    return texts_differ(a->host, b->host) || texts_differ(a->tool, b->tool) ||
           texts_differ(a->caches, b->caches) || texts_differ(a->command, b->command) ||
           texts_differ(profiles[0] ? profiles[0] + 1 : a->profile,
                        profiles[1] ? profiles[1] + 1 : b->profile);
}

static bool results_differ(const Result *a, const Result *b)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (a->counts.values[id] != NO_NUMBER && b->counts.values[id] != NO_NUMBER &&
            a->counts.values[id] != b->counts.values[id])
            return true;
    return a->status != b->status || texts_differ(a->counters, b->counters) ||
           texts_differ(a->output_hash, b->output_hash);
}

static bool was_edited(const Result *row, const Result *known)
{
    Slice rest = slice_of(row->extra_cells);
    for (Slice name, value; extra_cells_take(&rest, &name, &value);) {
        g_autofree char *column = slice_copy(name);
        g_autofree char *text = slice_copy(value);
        if (!slice_equals(extra_cells_find(known->extra_cells, column), text))
            return true;
    }
    return (*row->label && strcmp(row->label, known->label) != 0) ||
           texts_differ(row->revision, known->revision);
}

/* Claims the first row that equals `row`. `*rival` becomes one that is left over and does not. */
static const Result *claim_in(Bucket *bucket, const FileBatch *batch, const Result *row,
                              const Result **rival)
{
    if (!bucket)
        return NULL;
    if (bucket->batch != batch)
        *bucket = (Bucket){bucket->rows, batch, 0};
    for (size_t i = bucket->claimed_count; i < bucket->rows->len; i++) {
        Known *known = bucket->rows->pdata[i];
        if (known->claimant == batch) {
            bucket->claimed_count += i == bucket->claimed_count;
        } else if (origins_differ(row, known->row) || results_differ(row, known->row)) {
            *rival = known->row;
        } else {
            known->claimant = batch;
            return known->row;
        }
    }
    return NULL;
}

/* The known row that is this one, or NULL. */
static const Result *claim(Merge *merge, const FileBatch *batch, const Result *row,
                           const Result **rival)
{
    int64_t time = invocation_of(row);
    if (is_imprecise(row))
        return claim_in(find_bucket(merge, BY_MINUTE, time / MINUTE, row, false), batch, row,
                        rival);
    const Result *unused = NULL;
    const Result *known =
        claim_in(find_bucket(merge, BY_SECOND, time, row, false), batch, row, rival);
    if (!known)
        known =
            claim_in(find_bucket(merge, IMPRECISE, time / MINUTE, row, false), batch, row, &unused);
    /* A copy of the history may have lost the column `invocation`. */
    if (!known)
        known = claim_in(find_bucket(merge, BY_BATCH_TIME, time, row, false), batch, row, rival);
    /* And 1.0 gave a shard the time of the first, without that column. */
    if (!known && batch->first_shard->time != time)
        known = claim_in(find_bucket(merge, BY_SECOND, batch->first_shard->time, row, false), batch,
                         row, merge->is_one_batch ? &unused : rival);
    return known;
}

static void add_row(Merge *merge, const FileBatch *batch, const Result *original, int64_t time)
{
    Result row = *original;
    g_autoptr(GString) cells = g_string_new(row.extra_cells);
    if (time != row.time_utc && recorded_invocation(&row) == NO_NUMBER) {
        g_autofree char *cell = g_strconcat("t", timestamp_format(row.time_utc).text, NULL);
        extra_cells_append(cells, INVOCATION_COLUMN, cell);
    }
    row.extra_cells = cells->str;
    row.time_utc = time;
    Result *copy = result_copy(&row);
    g_ptr_array_add(merge->added, copy);
    add_known(merge, copy, batch);
}

/* Other rows of the same time are those of another invocation, unless all else says "copy". */
static bool check_rival(const Merge *merge, const FileBatch *batch, const Result *row,
                        const Result *rival, GError **error)
{
    if (origins_differ(row, rival) || texts_differ(row->label, rival->label) ||
        texts_differ(row->revision, rival->revision) ||
        !g_hash_table_contains(merge->copies, GSIZE_TO_POINTER(batch->file)))
        return true;
    return error_set(error,
                     "%s has other values for %s at %s than the rows that it is a copy of; restore "
                     "them, or remove that row",
                     (const char *)merge->paths->pdata[batch->file], row->benchmark,
                     timestamp_format(row->time_utc).text);
}

static bool check_seconds(const Merge *merge, const FileBatch *batch, const Results *rows,
                          GError **error)
{
    g_autoptr(GPtrArray) samples = samples_group(rows);
    for (size_t i = 0; i < samples->len; i++) {
        if (!sample_check_seconds(samples->pdata[i], error)) {
            g_prefix_error(error, "%s: ", (const char *)merge->paths->pdata[batch->file]);
            return false;
        }
    }
    return true;
}

/* What is known of one batch of a file. */
typedef struct {
    Results *unknown;
    const Result *row, *rival; /* an unknown row, and a known one that stands in its place */
    int64_t known_time;        /* at which its known rows stand, or NO_NUMBER */
} Lookup;

static Lookup look_up(Merge *merge, const FileBatch *batch, bool counts_edits)
{
    Lookup lookup = {g_ptr_array_new(), NULL, NULL, NO_NUMBER};
    for (size_t i = 0; i < batch->rows->len; i++) {
        const Result *row = batch->rows->pdata[i];
        const Result *rival = NULL;
        const Result *known = claim(merge, batch, row, &rival);
        if (known) {
            lookup.known_time = known->time_utc;
            merge->edited_count += counts_edits && was_edited(row, known);
            g_hash_table_add(merge->copies, GSIZE_TO_POINTER(batch->file));
            continue;
        }
        g_ptr_array_add(lookup.unknown, (void *)row);
        if (rival) {
            lookup.row = row;
            lookup.rival = rival;
        }
    }
    return lookup;
}

/* Gives up the claims of a look_up, so that another can follow. */
static void release_all(Merge *merge)
{
    for (size_t i = 0; i < merge->known->len; i++)
        ((Known *)merge->known->pdata[i])->claimant = NULL;
    GHashTableIter buckets;
    g_hash_table_iter_init(&buckets, merge->buckets);
    for (void *bucket; g_hash_table_iter_next(&buckets, NULL, &bucket);)
        ((Bucket *)bucket)->batch = NULL;
}

/* From the first shard of each group to the time at which the history has some of the group. */
static GHashTable *find_known_times(Merge *merge)
{
    GHashTable *times = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < merge->batches->len; i++) {
        const FileBatch *batch = merge->batches->pdata[i];
        Lookup lookup = look_up(merge, batch, false);
        if (lookup.known_time != NO_NUMBER && !lookup.rival &&
            !g_hash_table_contains(times, batch->first_shard))
            g_hash_table_insert(times, batch->first_shard,
                                g_memdup2(&lookup.known_time, sizeof lookup.known_time));
        g_ptr_array_unref(lookup.unknown);
    }
    release_all(merge);
    return times;
}

static int compare_by_time(const void *left, const void *right)
{
    return number_compare(&(*(const Result *const *)left)->time_utc,
                          &(*(const Result *const *)right)->time_utc);
}

Results *merge_finish(Merge *merge, size_t *edited_count, GError **error)
{
    g_autoptr(GHashTable) known_times = find_known_times(merge);
    int64_t free_time = NO_NUMBER;
    for (size_t i = 0; i < merge->batches->len; i++) {
        const FileBatch *batch = merge->batches->pdata[i];
        Lookup lookup = look_up(merge, batch, true);
        g_autoptr(Results) unknown = lookup.unknown;
        if ((lookup.rival && !check_rival(merge, batch, lookup.row, lookup.rival, error)) ||
            !check_seconds(merge, batch, unknown, error))
            return NULL;
        const int64_t *known_time = g_hash_table_lookup(known_times, batch->first_shard);
        int64_t time = known_time ? *known_time : batch->first_shard->time;
        const Results *rows = unknown;
        /* Another invocation that began in the same second gets the next free one. */
        if (lookup.rival && !merge->is_one_batch) {
            for (free_time = MAX(free_time, batch->time);
                 g_hash_table_contains(merge->times, &free_time);)
                free_time++;
            number_set_add(merge->times, time = free_time);
            rows = batch->rows;
        }
        for (size_t j = 0; j < rows->len; j++)
            add_row(merge, batch, rows->pdata[j], time);
    }
    g_ptr_array_sort(merge->added, compare_by_time);
    *edited_count = merge->edited_count;
    return g_ptr_array_ref(merge->added);
}

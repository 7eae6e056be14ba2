#include "analysis/results/merge_rows.h"

#include "analysis/results/known_rows.h"
#include "analysis/results/sample.h"
#include "analysis/results/shards.h"
#include "base/timestamp.h"

struct Merge {
    GPtrArray *paths;
    GPtrArray *batches; /* of FileBatch */
    GPtrArray *files;   /* for each file, a table of its batches by time */
    bool is_one_batch;
    GHashTable *minutes; /* in which the files' rows began or will stand */
    GHashTable *days;    /* of the rows that have no time of day */
    GHashTable *times;   /* of all the batches in the history and the files */
    Results *history_rows;
    KnownRows *known;
    GHashTable *copies; /* the files that show themselves to be copies, by number */
    Results *moved;     /* copies of the rows that get another time */
    GPtrArray *added;   /* of Result, from the batches or from `moved` */
    int64_t free_time;
    size_t edited_count;
};

static void batch_free(void *batch)
{
    g_ptr_array_unref(((FileBatch *)batch)->rows);
    g_free(batch);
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
                     .files = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                     .minutes = number_set_new(),
                     .days = number_set_new(),
                     .times = number_set_new(),
                     .history_rows = results_new(),
                     .known = known_rows_new(),
                     .copies = g_hash_table_new(NULL, NULL),
                     .moved = results_new(),
                     .added = g_ptr_array_new()};
    return merge;
}

void merge_free(Merge *merge)
{
    if (!merge)
        return;
    g_ptr_array_unref(merge->paths);
    g_ptr_array_unref(merge->batches);
    g_ptr_array_unref(merge->files);
    g_hash_table_unref(merge->minutes);
    g_hash_table_unref(merge->days);
    g_hash_table_unref(merge->times);
    g_ptr_array_unref(merge->history_rows);
    known_rows_free(merge->known);
    g_hash_table_unref(merge->copies);
    g_ptr_array_unref(merge->moved);
    g_ptr_array_unref(merge->added);
    g_free(merge);
}

void merge_start_file(Merge *merge, const char *path)
{
    g_ptr_array_add(merge->paths, (void *)path);
    g_ptr_array_add(merge->files, g_hash_table_new(g_int64_hash, g_int64_equal));
}

void merge_add_row(Merge *merge, const Result *row)
{
    GHashTable *siblings = merge->files->pdata[merge->files->len - 1];
    FileBatch *batch = g_hash_table_lookup(siblings, &row->time_utc);
    if (!batch) {
        batch = g_new(FileBatch, 1);
        *batch = (FileBatch){merge->paths->len - 1, siblings, row->time_utc, results_new(), NULL};
        g_ptr_array_add(merge->batches, batch);
        g_hash_table_insert(siblings, &batch->time, batch);
    }
    g_ptr_array_add(batch->rows, result_copy(row));
    number_set_add(merge->times, row->time_utc);
    number_set_add(merge->minutes, row->time_utc / MINUTE);
    number_set_add(merge->minutes, row_invocation(row) / MINUTE);
    if (row_has_only_day(row))
        number_set_add(merge->days, row->time_utc / SECONDS_PER_DAY);
}

void merge_join_shards(Merge *merge, bool is_one_batch)
{
    merge->is_one_batch = is_one_batch;
    shards_group(merge->batches, is_one_batch);
}

bool merge_add_history_row(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    Merge *merge = context;
    number_set_add(merge->times, row->time_utc);
    if (row_has_only_day(row) ||
        g_hash_table_contains(merge->days, &(int64_t){row_invocation(row) / SECONDS_PER_DAY}) ||
        g_hash_table_contains(merge->minutes, &(int64_t){row_invocation(row) / MINUTE}) ||
        g_hash_table_contains(merge->minutes, &(int64_t){row->time_utc / MINUTE})) {
        g_ptr_array_add(merge->history_rows, result_copy(row));
        known_rows_add(merge->known, merge->history_rows->pdata[merge->history_rows->len - 1],
                       NULL);
    }
    return true;
}

static void add_row(Merge *merge, const FileBatch *batch, Result *row, int64_t time)
{
    if (time != row->time_utc) {
        row = row_copy_with_time(row, time);
        g_ptr_array_add(merge->moved, row);
    }
    g_ptr_array_add(merge->added, row);
    known_rows_add(merge->known, row, batch);
}

/* Other rows of the same time are those of another invocation, unless all else says "copy". */
static bool check_rival(const Merge *merge, const FileBatch *batch, const Result *row,
                        const Result *rival, GError **error)
{
    if (!rows_differ_only_in_values(row, rival) ||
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
        const Result *known = known_rows_claim(merge->known, batch, row, &rival);
        if (known) {
            lookup.known_time = known->time_utc;
            merge->edited_count += counts_edits && row_was_edited(row, known);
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

/* What the history says about a group of shards. */
typedef struct {
    int64_t time;      /* for its rows, or NO_NUMBER while that is open */
    bool is_displaced; /* the history has another invocation at its time */
} Group;

/* Returns a table from the first shard of each group to its Group. */
static GHashTable *look_up_groups(Merge *merge)
{
    g_autoptr(GHashTable) files_with_rival = g_hash_table_new(NULL, NULL);
    GHashTable *groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < merge->batches->len; i++) {
        const FileBatch *batch = merge->batches->pdata[i];
        if (batch == batch->first_shard)
            g_hash_table_insert(groups, batch->first_shard,
                                g_memdup2(&(Group){NO_NUMBER, false}, sizeof(Group)));
        Group *group = g_hash_table_lookup(groups, batch->first_shard);
        Lookup lookup = look_up(merge, batch, false);
        /* Two invocations may begin in one second by chance, but hardly twice on one host. */
        if (lookup.rival && rows_differ_only_in_values(lookup.row, lookup.rival) &&
            !g_hash_table_add(files_with_rival, GSIZE_TO_POINTER(batch->file)))
            g_hash_table_add(merge->copies, GSIZE_TO_POINTER(batch->file));
        group->is_displaced |= lookup.rival != NULL;
        /* Only in those minutes is it known what else the history has. */
        if (group->time == NO_NUMBER && !lookup.rival &&
            g_hash_table_contains(merge->minutes, &(int64_t){lookup.known_time / MINUTE}))
            group->time = lookup.known_time;
        g_ptr_array_unref(lookup.unknown);
    }
    known_rows_release_claims(merge->known);
    return groups;
}

/* True if at that time the rows would pass for repeated runs of another invocation's. */
static bool would_mix(Merge *merge, const FileBatch *batch, const Results *rows, int64_t time)
{
    g_autoptr(GPtrArray) samples = samples_group(rows);
    for (size_t i = 0; i < samples->len; i++) {
        const Result *row = sample_first(samples->pdata[i]);
        if (known_rows_has_other_at(merge->known, batch, row, time))
            return true;
    }
    return false;
}

/* Batches come oldest first, so the search goes on where the last one ended. */
static int64_t take_free_time(Merge *merge, int64_t earliest)
{
    merge->free_time = MAX(merge->free_time, earliest);
    while (g_hash_table_contains(merge->times, &merge->free_time))
        merge->free_time++;
    number_set_add(merge->times, merge->free_time);
    return merge->free_time;
}

static int compare_by_time(const void *left, const void *right)
{
    return number_compare(&(*(const Result *const *)left)->time_utc,
                          &(*(const Result *const *)right)->time_utc);
}

Results *merge_finish(Merge *merge, size_t *edited_count, GError **error)
{
    g_autoptr(GHashTable) groups = look_up_groups(merge);
    for (size_t i = 0; i < merge->batches->len; i++) {
        const FileBatch *batch = merge->batches->pdata[i];
        Lookup lookup = look_up(merge, batch, true);
        g_autoptr(Results) unknown = lookup.unknown;
        if ((lookup.rival && !check_rival(merge, batch, lookup.row, lookup.rival, error)) ||
            !check_seconds(merge, batch, unknown, error))
            return NULL;
        /* An invocation that began in the same second as another gets the next free one. */
        Group *group = g_hash_table_lookup(groups, batch->first_shard);
        if (group->time == NO_NUMBER)
            group->time = group->is_displaced ? take_free_time(merge, batch->time) : batch->time;
        bool is_separate = !merge->is_one_batch && would_mix(merge, batch, unknown, group->time);
        int64_t time = is_separate ? take_free_time(merge, batch->time) : group->time;
        const Results *rows =
            lookup.rival && (is_separate || group->is_displaced) ? batch->rows : unknown;
        for (size_t j = 0; j < rows->len; j++)
            add_row(merge, batch, rows->pdata[j], time);
    }
    g_ptr_array_sort(merge->added, compare_by_time);
    *edited_count = merge->edited_count;
    return g_ptr_array_ref(merge->added);
}

#include "analysis/results/known_rows.h"

#include "base/timestamp.h"
#include "model/rows/extra_cells.h"

#include <inttypes.h>

#define INVOCATION_COLUMN "invocation"

/* A row that is in the history, or will be. */
typedef struct {
    const Result *row;
    const FileBatch *claimant; /* the last batch that had this row; each may have it only once */
    bool is_in_history;
} Known;

/* The known rows of one benchmark and phase whose invocations began in one second, or minute. */
typedef struct {
    GPtrArray *rows; /* of Known */
    const FileBatch *batch;
    size_t claimed_count; /* that batch has claimed at least so many of the first rows */
} Bucket;

struct KnownRows {
    GPtrArray *all; /* of Known */
    GHashTable *buckets;
};

static void bucket_free(void *bucket)
{
    g_ptr_array_unref(((Bucket *)bucket)->rows);
    g_free(bucket);
}

KnownRows *known_rows_new(void)
{
    KnownRows *index = g_new(KnownRows, 1);
    *index = (KnownRows){g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, bucket_free)};
    return index;
}

void known_rows_free(KnownRows *index)
{
    g_ptr_array_unref(index->all);
    g_hash_table_unref(index->buckets);
    g_free(index);
}

/* The cell is "t" and a time, which a spreadsheet leaves alone. NO_NUMBER if the row has none. */
static int64_t recorded_invocation(const Result *row)
{
    Slice cell = extra_cells_find(row->extra_cells, INVOCATION_COLUMN);
    int64_t time = 0;
    return slice_take_prefix(&cell, "t") && timestamp_parse(cell, &time) ? time : NO_NUMBER;
}

int64_t row_invocation(const Result *row)
{
    int64_t recorded = recorded_invocation(row);
    return recorded != NO_NUMBER ? recorded : row->time_utc;
}

static bool is_imprecise(const Result *row)
{
    return row->time_lacks_seconds && recorded_invocation(row) == NO_NUMBER;
}

bool row_has_only_day(const Result *row)
{
    return is_imprecise(row) && row->time_utc % SECONDS_PER_DAY == 0;
}

Result *row_copy_with_time(const Result *original, int64_t time)
{
    Result row = *original;
    g_autoptr(GString) cells = g_string_new(row.extra_cells);
    if (time != row.time_utc && recorded_invocation(&row) == NO_NUMBER) {
        g_autofree char *cell = g_strconcat("t", timestamp_format(row.time_utc).text, NULL);
        extra_cells_append(cells, INVOCATION_COLUMN, cell);
    }
    row.extra_cells = cells->str;
    row.time_utc = time;
    return result_copy(&row);
}

static Bucket *find_bucket(KnownRows *index, char kind, int64_t time, const Result *row,
                           bool may_add)
{
    g_autofree char *key =
        g_strdup_printf("%c%" PRId64 " %s\n%s", kind, time, row->benchmark, row->phase);
    Bucket *bucket = g_hash_table_lookup(index->buckets, key);
    if (!bucket && may_add) {
        bucket = g_new(Bucket, 1);
        *bucket = (Bucket){g_ptr_array_new(), NULL, 0};
        g_hash_table_insert(index->buckets, g_steal_pointer(&key), bucket);
    }
    return bucket;
}

/* A row is filed under its day, its minute, and its second or else among those that have none. */
enum { BY_SECOND = 's', BY_MINUTE = 'm', IMPRECISE = 'i', BY_BATCH_TIME = 'b', BY_DAY = 'd' };

void known_rows_add(KnownRows *index, const Result *row, const FileBatch *claimant)
{
    Known *known = g_new(Known, 1);
    *known = (Known){row, claimant, !claimant};
    g_ptr_array_add(index->all, known);
    int64_t time = row_invocation(row);
    g_ptr_array_add(find_bucket(index, BY_MINUTE, time / MINUTE, row, true)->rows, known);
    g_ptr_array_add(find_bucket(index, BY_DAY, time / SECONDS_PER_DAY, row, true)->rows, known);
    if (is_imprecise(row))
        g_ptr_array_add(find_bucket(index, IMPRECISE, time / MINUTE, row, true)->rows, known);
    else
        g_ptr_array_add(find_bucket(index, BY_SECOND, time, row, true)->rows, known);
    if (time != row->time_utc)
        g_ptr_array_add(find_bucket(index, BY_BATCH_TIME, row->time_utc, row, true)->rows, known);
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
           texts_differ(a->caches, b->caches) ||
           texts_differ(profiles[0] ? profiles[0] + 1 : a->profile,
                        profiles[1] ? profiles[1] + 1 : b->profile);
}

bool rows_differ_only_in_values(const Result *a, const Result *b)
{
    return !origins_differ(a, b) && !texts_differ(a->label, b->label) &&
           !texts_differ(a->revision, b->revision);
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

bool row_was_edited(const Result *row, const Result *known)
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

/* A row of another second can be this one only if it is old, and the file does not also have it. */
static bool may_stand_for(const Known *known, const FileBatch *batch, const Result *row)
{
    int64_t time = row_invocation(known->row);
    if (time == row_invocation(row) || time == row->time_utc || is_imprecise(row) ||
        is_imprecise(known->row))
        return true;
    return known->is_in_history && !g_hash_table_contains(batch->siblings, &time);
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
        } else if (may_stand_for(known, batch, row)) {
            known->claimant = batch;
            return known->row;
        }
    }
    return NULL;
}

const Result *known_rows_claim(KnownRows *index, const FileBatch *batch, const Result *row,
                               const Result **rival)
{
    int64_t time = row_invocation(row);
    if (row_has_only_day(row))
        return claim_in(find_bucket(index, BY_DAY, time / SECONDS_PER_DAY, row, false), batch, row,
                        rival);
    if (is_imprecise(row))
        return claim_in(find_bucket(index, BY_MINUTE, time / MINUTE, row, false), batch, row,
                        rival);
    const Result *unused = NULL;
    const Result *known =
        claim_in(find_bucket(index, BY_SECOND, time, row, false), batch, row, rival);
    if (!known)
        known =
            claim_in(find_bucket(index, IMPRECISE, time / MINUTE, row, false), batch, row, &unused);
    if (!known)
        known = claim_in(
            find_bucket(index, IMPRECISE, (time - time % SECONDS_PER_DAY) / MINUTE, row, false),
            batch, row, &unused);
    /* Either file may be a copy that has lost the column `invocation`. */
    if (!known)
        known = claim_in(find_bucket(index, BY_BATCH_TIME, time, row, false), batch, row, rival);
    if (!known && row->time_utc != time)
        known =
            claim_in(find_bucket(index, BY_SECOND, row->time_utc, row, false), batch, row, rival);
    /* And 1.0 gave a shard the time of the first, without that column. */
    if (!known && batch->first_shard->time != time)
        known = claim_in(find_bucket(index, BY_SECOND, batch->first_shard->time, row, false), batch,
                         row, rival);
    return known;
}

void known_rows_release_claims(KnownRows *index)
{
    for (size_t i = 0; i < index->all->len; i++)
        ((Known *)index->all->pdata[i])->claimant = NULL;
    GHashTableIter buckets;
    g_hash_table_iter_init(&buckets, index->buckets);
    for (void *bucket; g_hash_table_iter_next(&buckets, NULL, &bucket);)
        ((Bucket *)bucket)->batch = NULL;
}

static bool has_other_row_at(const Bucket *bucket, const FileBatch *batch, int64_t time)
{
    for (size_t i = 0; bucket && i < bucket->rows->len; i++) {
        const Known *known = bucket->rows->pdata[i];
        if (known->claimant != batch && known->row->time_utc == time)
            return true;
    }
    return false;
}

bool known_rows_has_other_at(KnownRows *index, const FileBatch *batch, const Result *row,
                             int64_t time)
{
    return has_other_row_at(find_bucket(index, BY_SECOND, time, row, false), batch, time) ||
           has_other_row_at(find_bucket(index, BY_BATCH_TIME, time, row, false), batch, time);
}

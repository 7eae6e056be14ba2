#include "analysis/results/batch_picker.h"

#include "analysis/results/interleaved_series.h"
#include "analysis/results/setup_diff.h"
#include "base/timestamp.h"
#include "model/rows/batch_order.h"
#include "model/rows/revision.h"

#define UNNAMED_ROW "#1"

typedef struct {
    BatchOrder order;
    Results *rows; /* empty until there is such a batch */
} Batch;

/* The latest, the one before it in its series, and all that may stand between those. */
enum { KEPT = LONGEST_ABSENCE + 2 };

/* One benchmark's latest batches with one tool and geometry, newest first: ok ones, and others. */
typedef struct {
    char *tool, *caches;
    Batch good[KEPT];
    Batch bad[KEPT];
} Recent;

typedef struct {
    GHashTable *by_setup;
    Recent *last_used;
    GPtrArray *batches; /* those of every Recent */
    BatchOrder latest;
    bool is_wanted;
} Candidates;

struct BatchPicker {
    const char *selector;
    const Regex *filter;
    const BatchPicker *bound;
    GHashTable *by_name;
    GPtrArray *in_order;    /* of Candidates */
    GHashTable *row_counts; /* from a batch's time to its number of rows */
};

static void recent_free(void *data)
{
    Recent *recent = data;
    for (size_t i = 0; i < KEPT; i++) {
        g_ptr_array_unref(recent->good[i].rows);
        g_ptr_array_unref(recent->bad[i].rows);
    }
    g_free(recent->tool);
    g_free(recent->caches);
    g_free(recent);
}

static void candidates_free(void *data)
{
    Candidates *candidates = data;
    g_hash_table_unref(candidates->by_setup);
    g_ptr_array_unref(candidates->batches);
    g_free(candidates);
}

BatchPicker *batch_picker_new(const char *selector, const Regex *filter)
{
    BatchPicker *picker = g_new(BatchPicker, 1);
    *picker = (BatchPicker){selector,
                            filter,
                            NULL,
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_ptr_array_new_with_free_func(candidates_free),
                            g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
    return picker;
}

void batch_picker_free(BatchPicker *picker)
{
    if (!picker)
        return;
    g_hash_table_unref(picker->by_name);
    g_ptr_array_unref(picker->in_order);
    g_hash_table_unref(picker->row_counts);
    g_free(picker);
}

void batch_picker_stop_at(BatchPicker *picker, const BatchPicker *other)
{
    picker->bound = other;
}

static bool is_commit_prefix(const char *revision, const char *selector)
{
    enum { FEWEST_DIGITS = 4 };
    static const char digits[] = "0123456789abcdef";
    selector += *selector == 'g';
    size_t typed = strspn(selector, digits);
    size_t known = *revision == 'g' ? strspn(revision + 1, digits) : 0;
    return selector[typed] == '\0' && MIN(typed, known) >= FEWEST_DIGITS &&
           strncmp(revision + 1, selector, MIN(typed, known)) == 0;
}

bool batch_is_selected(const Result *row, const char *selector)
{
    if (!selector || strcmp(row->label, selector) == 0 || strcmp(row->revision, selector) == 0 ||
        (!revision_is_commit(selector) && is_commit_prefix(row->revision, selector)))
        return true;
    return strlen(selector) >= strlen("2026-12") && selector[4] == '-' &&
           row->time_utc != NO_NUMBER &&
           (g_str_has_prefix(timestamp_format(batch_order_date(batch_order_of(row))).text,
                             selector) ||
            strcmp(timestamp_format(row->time_utc).text, selector) == 0);
}

static bool is_past_bound(const BatchPicker *picker, const Result *row)
{
    const Candidates *other =
        picker->bound ? g_hash_table_lookup(picker->bound->by_name, row->benchmark) : NULL;
    return picker->bound &&
           (!other || batch_order_compare(batch_order_of(row), other->latest) >= 0);
}

static Candidates *find_candidates(BatchPicker *picker, const char *name)
{
    Candidates *candidates = g_hash_table_lookup(picker->by_name, name);
    if (candidates)
        return candidates;
    candidates = g_new(Candidates, 1);
    *candidates =
        (Candidates){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, recent_free), NULL,
                     g_ptr_array_new(), NO_BATCH, regex_filter_keeps(picker->filter, name)};
    g_hash_table_insert(picker->by_name, g_strdup(name), candidates);
    g_ptr_array_add(picker->in_order, candidates);
    return candidates;
}

static Recent *find_recent(Candidates *candidates, const Result *row)
{
    Recent *recent = candidates->last_used;
    if (recent && strcmp(recent->tool, row->tool) == 0 && strcmp(recent->caches, row->caches) == 0)
        return recent;
    g_autofree char *key = g_strconcat(row->tool, "\n", row->caches, NULL);
    recent = g_hash_table_lookup(candidates->by_setup, key);
    if (!recent) {
        recent = g_new(Recent, 1);
        recent->tool = g_strdup(row->tool);
        recent->caches = g_strdup(row->caches);
        for (size_t i = 0; i < KEPT; i++) {
            recent->good[i] = (Batch){NO_BATCH, results_new()};
            recent->bad[i] = (Batch){NO_BATCH, results_new()};
            g_ptr_array_add(candidates->batches, &recent->good[i]);
            g_ptr_array_add(candidates->batches, &recent->bad[i]);
        }
        g_hash_table_insert(candidates->by_setup, g_steal_pointer(&key), recent);
    }
    return candidates->last_used = recent;
}

typedef struct {
    int64_t time;
    size_t rows;
    size_t latest_rows; /* of the benchmarks that have not run since */
} RowCount;

static RowCount *find_row_count(BatchPicker *picker, int64_t time)
{
    RowCount *count = g_hash_table_lookup(picker->row_counts, &time);
    if (!count) {
        count = g_new(RowCount, 1);
        *count = (RowCount){time, 0, 0};
        g_hash_table_add(picker->row_counts, count);
    }
    return count;
}

static void keep(Batch batches[KEPT], const Result *row, BatchOrder order)
{
    size_t place = 0;
    while (place < KEPT && batch_order_compare(order, batches[place].order) < 0)
        place++;
    if (place == KEPT)
        return;
    if (batch_order_compare(order, batches[place].order) > 0) {
        Results *reused = batches[KEPT - 1].rows;
        memmove(&batches[place + 1], &batches[place], (KEPT - 1 - place) * sizeof *batches);
        g_ptr_array_set_size(reused, 0);
        batches[place] = (Batch){order, reused};
    }
    g_ptr_array_add(batches[place].rows, result_copy(row));
}

bool batch_picker_add(const Result *row, void *picker, GError **error G_GNUC_UNUSED)
{
    if (!batch_is_selected(row, ((BatchPicker *)picker)->selector) || is_past_bound(picker, row))
        return true;
    Candidates *candidates = find_candidates(picker, row->benchmark);
    if (!candidates->is_wanted)
        return true;
    Recent *recent = find_recent(candidates, row);
    BatchOrder order = batch_order_of(row);
    keep(row->status == STATUS_OK ? recent->good : recent->bad, row, order);
    if (batch_order_compare(order, candidates->latest) > 0)
        candidates->latest = order;
    find_row_count(picker, row->time_utc)->rows++;
    return true;
}

bool batch_picker_add_from_file(BatchPicker *picker, const Result *found, const char *path,
                                GError **error)
{
    g_autofree char *file = g_path_get_basename(strcmp(path, "-") == 0 ? "standard input" : path);
    g_autofree char *profile = g_canonicalize_filename(found->profile, NULL);
    Result row = *found;
    if (g_str_has_prefix(row.benchmark, file) && !*row.command)
        row.benchmark =
            row.benchmark[strlen(file)] ? row.benchmark + strlen(file) + 1 : UNNAMED_ROW;
    row.profile = *row.profile ? profile : "";
    return batch_picker_add(&row, picker, error);
}

static const Result *first_row(const Batch *batch)
{
    return batch->rows->len > 0 ? batch->rows->pdata[0] : NULL;
}

static void add_rows_at(const Candidates *candidates, BatchOrder order, bool only_good,
                        Results *rows)
{
    for (size_t i = 0; candidates->is_wanted && i < candidates->batches->len; i++) {
        const Batch *batch = candidates->batches->pdata[i];
        if (batch_order_compare(batch->order, order) == 0 && first_row(batch) &&
            (!only_good || first_row(batch)->status == STATUS_OK))
            g_ptr_array_extend(rows, batch->rows, NULL, NULL);
    }
}

static Results *latest_rows(const Candidates *candidates)
{
    Results *rows = g_ptr_array_new();
    add_rows_at(candidates, candidates->latest, false, rows);
    return rows;
}

Results *batch_picker_latest(const BatchPicker *picker)
{
    Results *rows = g_ptr_array_new();
    for (size_t i = 0; i < picker->in_order->len; i++)
        g_ptr_array_extend_and_steal(rows, latest_rows(picker->in_order->pdata[i]));
    return rows;
}

static int compare_by_order(const void *left, const void *right)
{
    return batch_order_compare((*(const Batch *const *)left)->order,
                               (*(const Batch *const *)right)->order);
}

static bool is_before_latest(const Batch *batch, const Candidates *candidates)
{
    return batch_order_compare(batch->order, candidates->latest) < 0;
}

static bool is_good(const Batch *batch)
{
    return first_row(batch)->status == STATUS_OK;
}

static bool can_be_compared(const Batch *batch, const Result *later)
{
    g_autofree char *conflicts = later ? setup_conflicts(first_row(batch), later) : g_strdup("");
    return !*conflicts;
}

static SeriesMember member_of(const Result *row)
{
    return (SeriesMember){row->host, row->label, MAX(row->counts.instruction, 0), 0};
}

/* Of good batches, oldest first: the latest in the series of `later`, with its setup if possible.
 */
static const Batch *pick_in_series(const GPtrArray *batches, const Result *later)
{
    g_autofree SeriesMember *members = g_new(SeriesMember, batches->len + 1);
    for (size_t i = 0; i < batches->len; i++)
        members[i] = member_of(first_row(batches->pdata[i]));
    members[batches->len] = member_of(later);
    series_assign(members, batches->len + 1);
    const Batch *latest = NULL;
    for (size_t i = batches->len; i-- > 0;) {
        if (members[i].series != members[batches->len].series)
            continue;
        if (!setup_effect(first_row(batches->pdata[i]), later).is_other)
            return batches->pdata[i];
        latest = latest ? latest : batches->pdata[i];
    }
    return latest ? latest : batches->pdata[batches->len - 1];
}

/* Among the batches at the last revision, the next older one that is the latest of its series. */
static const Batch *find_other_series(const Candidates *candidates)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new();
    for (size_t i = 0; i < candidates->batches->len; i++)
        if (first_row(candidates->batches->pdata[i]) && is_good(candidates->batches->pdata[i]))
            g_ptr_array_add(batches, candidates->batches->pdata[i]);
    g_ptr_array_sort(batches, compare_by_order);
    g_autofree SeriesMember *members = g_new(SeriesMember, batches->len);
    for (size_t i = 0; i < batches->len; i++)
        members[i] = member_of(first_row(batches->pdata[i]));
    g_autofree bool *is_seen = g_new0(bool, series_assign(members, batches->len));
    for (size_t i = batches->len; i-- > 0;) {
        const Batch *batch = batches->pdata[i];
        const char *revision = first_row(batch)->revision;
        if (!*revision ||
            strcmp(revision, first_row(batches->pdata[batches->len - 1])->revision) != 0)
            break;
        if (is_before_latest(batch, candidates) && i + 1 < batches->len &&
            !is_seen[members[i].series])
            return batch;
        is_seen[members[i].series] = true;
    }
    return NULL;
}

bool batch_picker_next_series(BatchPicker *picker)
{
    bool has_any = false;
    for (size_t i = 0; i < picker->in_order->len; i++) {
        Candidates *candidates = picker->in_order->pdata[i];
        const Batch *batch = candidates->is_wanted ? find_other_series(candidates) : NULL;
        candidates->is_wanted = batch != NULL;
        candidates->latest = batch ? batch->order : NO_BATCH;
        has_any |= batch != NULL;
    }
    return has_any;
}

/* The higher, the better it suits a comparison with `later`, which may be NULL. */
static int rank(const Batch *batch, const Result *later)
{
    return (can_be_compared(batch, later) ? 2 : 0) + is_good(batch);
}

static void add_earlier(const Candidates *candidates, const Result *later, bool is_same_history,
                        Results *rows)
{
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    for (size_t i = 0; i < candidates->batches->len; i++) {
        Batch *batch = candidates->batches->pdata[i];
        if (!first_row(batch) || (is_same_history && !is_before_latest(batch, candidates)))
            continue;
        int order = best->len > 0 ? rank(batch, later) - rank(best->pdata[0], later) : 0;
        if (order > 0)
            g_ptr_array_set_size(best, 0);
        if (order >= 0)
            g_ptr_array_add(best, batch);
    }
    if (best->len == 0)
        return;
    g_ptr_array_sort(best, compare_by_order);
    const Batch *batch = later && later->status == STATUS_OK && is_good(best->pdata[0])
                             ? pick_in_series(best, later)
                             : best->pdata[best->len - 1];
    add_rows_at(candidates, batch->order, is_good(batch), rows);
}

Results *batch_picker_earlier(const BatchPicker *picker, const Results *later, bool is_same_history)
{
    g_autoptr(GHashTable) later_rows = g_hash_table_new(NULL, NULL);
    /* Backwards, so that a benchmark's first row is kept, which is that of the whole run. */
    for (size_t i = later->len; i-- > 0;)
        g_hash_table_insert(
            later_rows,
            g_hash_table_lookup(picker->by_name, ((const Result *)later->pdata[i])->benchmark),
            later->pdata[i]);
    Results *rows = g_ptr_array_new();
    for (size_t i = 0; i < picker->in_order->len; i++) {
        const Candidates *candidates = picker->in_order->pdata[i];
        add_earlier(candidates, g_hash_table_lookup(later_rows, candidates), is_same_history, rows);
    }
    return rows;
}

/* The latest batch in which any benchmark ran that has run again since. */
static BatchOrder last_repeated_batch(const BatchPicker *picker)
{
    BatchOrder last = NO_BATCH;
    for (size_t i = 0; i < picker->in_order->len; i++) {
        const Candidates *candidates = picker->in_order->pdata[i];
        for (size_t j = 0; j < candidates->batches->len; j++) {
            const Batch *batch = candidates->batches->pdata[j];
            if (is_before_latest(batch, candidates) && batch_order_compare(batch->order, last) > 0)
                last = batch->order;
        }
    }
    return last;
}

Results *batch_picker_drop_retired(BatchPicker *picker)
{
    g_autoptr(Results) latest = batch_picker_latest(picker);
    const Result *newest = NULL;
    for (size_t i = 0; i < latest->len; i++) {
        const Result *row = latest->pdata[i];
        find_row_count(picker, row->time_utc)->latest_rows++;
        if (!newest || batch_order_compare(batch_order_of(row), batch_order_of(newest)) > 0)
            newest = row;
    }
    BatchOrder repeated = last_repeated_batch(picker);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    Results *absent = g_ptr_array_new();
    for (size_t i = 0; newest && i < latest->len; i++) {
        const Result *row = latest->pdata[i];
        const RowCount *count = find_row_count(picker, row->time_utc);
        bool has_failed = row->status != STATUS_OK;
        bool missed_two = batch_order_compare(batch_order_of(row), repeated) < 0;
        if (count->latest_rows == count->rows && !(has_failed && missed_two))
            continue;
        Candidates *candidates = find_candidates(picker, row->benchmark);
        if (g_hash_table_add(listed, candidates))
            g_ptr_array_add(absent, (void *)row);
        bool is_same_code = *row->revision && strcmp(row->revision, newest->revision) == 0;
        if (!is_same_code && (has_failed || missed_two))
            candidates->is_wanted = false;
    }
    return absent;
}

void batches_pair_single_rows(Results *before, Results *after, const char *fallback_name)
{
    if (before->len != 1 || after->len != 1)
        return;
    Result *first = before->pdata[0];
    Result *second = after->pdata[0];
    if (strcmp(second->benchmark, UNNAMED_ROW) == 0)
        second->benchmark = fallback_name;
    first->benchmark = second->benchmark;
}

void batches_drop_shared(Results *new, const Results *old)
{
    g_autoptr(GHashTable) times = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < old->len; i++)
        g_hash_table_insert(times, (void *)((Result *)old->pdata[i])->benchmark,
                            &((Result *)old->pdata[i])->time_utc);
    size_t kept = 0;
    for (size_t i = 0; i < new->len; i++) {
        const Result *row = new->pdata[i];
        const int64_t *time = g_hash_table_lookup(times, row->benchmark);
        if (!time || *time != row->time_utc)
            new->pdata[kept++] = new->pdata[i];
    }
    g_ptr_array_set_size(new, (int)kept);
}

bool batch_set_mixed(const char *benchmark, GError **error)
{
    return error_set(error,
                     "%s has rows of different labels, revisions or setups with one time; if the "
                     "times were cut short, use the original file",
                     benchmark);
}

#include "analysis/results/batch_picker.h"

#include "base/timestamp.h"

#define UNNAMED_ROW "#1"

typedef struct {
    int64_t time;
    Results *rows; /* empty until there is such a batch */
} Batch;

enum { NEWEST, SECOND, KEPT };

/* One benchmark's two newest batches of ok rows, and of others. */
typedef struct {
    Batch good[KEPT];
    Batch bad[KEPT];
    bool is_wanted;
} Recent;

struct BatchPicker {
    const char *selector;
    const Regex *filter;
    const BatchPicker *bound;
    GHashTable *by_name;
    GPtrArray *in_order;
};

static void recent_free(void *data)
{
    Recent *recent = data;
    for (size_t i = 0; i < KEPT; i++) {
        g_ptr_array_unref(recent->good[i].rows);
        g_ptr_array_unref(recent->bad[i].rows);
    }
    g_free(recent);
}

BatchPicker *batch_picker_new(const char *selector, const Regex *filter)
{
    BatchPicker *picker = g_new(BatchPicker, 1);
    *picker = (BatchPicker){selector, filter, NULL,
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_ptr_array_new_with_free_func(recent_free)};
    return picker;
}

void batch_picker_free(BatchPicker *picker)
{
    if (!picker)
        return;
    g_hash_table_unref(picker->by_name);
    g_ptr_array_unref(picker->in_order);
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
        is_commit_prefix(row->revision, selector))
        return true;
    return strlen(selector) >= strlen("2026-12") && selector[4] == '-' &&
           row->time_utc != NO_NUMBER &&
           g_str_has_prefix(timestamp_format(row->time_utc).text, selector);
}

static const Batch *latest_of(const Recent *recent)
{
    const Batch *good = &recent->good[NEWEST];
    const Batch *bad = &recent->bad[NEWEST];
    return bad->rows->len > 0 && (good->rows->len == 0 || bad->time > good->time) ? bad : good;
}

static bool is_past_bound(const BatchPicker *picker, const Result *row)
{
    const Recent *other =
        picker->bound ? g_hash_table_lookup(picker->bound->by_name, row->benchmark) : NULL;
    return picker->bound && (!other || row->time_utc >= latest_of(other)->time);
}

static Recent *find_recent(BatchPicker *picker, const char *name)
{
    Recent *recent = g_hash_table_lookup(picker->by_name, name);
    if (recent)
        return recent;
    recent = g_new(Recent, 1);
    for (size_t i = 0; i < KEPT; i++) {
        recent->good[i] = (Batch){NO_NUMBER, results_new()};
        recent->bad[i] = (Batch){NO_NUMBER, results_new()};
    }
    recent->is_wanted = regex_filter_keeps(picker->filter, name);
    g_hash_table_insert(picker->by_name, g_strdup(name), recent);
    g_ptr_array_add(picker->in_order, recent);
    return recent;
}

static void keep(Batch batches[KEPT], const Result *row)
{
    if (row->time_utc > batches[NEWEST].time) {
        Batch dropped = batches[SECOND];
        batches[SECOND] = batches[NEWEST];
        batches[NEWEST] = dropped;
    }
    Batch *batch = &batches[row->time_utc >= batches[NEWEST].time ? NEWEST : SECOND];
    if (row->time_utc < batch->time)
        return;
    if (row->time_utc > batch->time)
        g_ptr_array_set_size(batch->rows, 0);
    batch->time = row->time_utc;
    g_ptr_array_add(batch->rows, result_copy(row));
}

bool batch_picker_add(const Result *row, void *picker, GError **error G_GNUC_UNUSED)
{
    if (!batch_is_selected(row, ((BatchPicker *)picker)->selector) || is_past_bound(picker, row))
        return true;
    Recent *recent = find_recent(picker, row->benchmark);
    if (recent->is_wanted)
        keep(row->status == STATUS_OK ? recent->good : recent->bad, row);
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

static void add_rows(Results *rows, const Batch *batch)
{
    g_ptr_array_extend(rows, batch->rows, NULL, NULL);
}

Results *batch_picker_latest(const BatchPicker *picker)
{
    Results *rows = g_ptr_array_new();
    for (size_t i = 0; i < picker->in_order->len; i++) {
        const Recent *recent = picker->in_order->pdata[i];
        if (recent->good[NEWEST].time == latest_of(recent)->time)
            add_rows(rows, &recent->good[NEWEST]);
        if (recent->bad[NEWEST].time == latest_of(recent)->time)
            add_rows(rows, &recent->bad[NEWEST]);
    }
    return rows;
}

static Results *pick_good(const BatchPicker *picker, bool skips_latest)
{
    Results *rows = g_ptr_array_new();
    for (size_t i = 0; i < picker->in_order->len; i++) {
        const Recent *recent = picker->in_order->pdata[i];
        const Batch *choices[] = {&recent->good[NEWEST], &recent->good[SECOND],
                                  &recent->bad[NEWEST], &recent->bad[SECOND]};
        for (size_t choice = 0; choice < G_N_ELEMENTS(choices); choice++) {
            if (choices[choice]->rows->len == 0 ||
                (skips_latest && choices[choice]->time == latest_of(recent)->time))
                continue;
            add_rows(rows, choices[choice]);
            break;
        }
    }
    return rows;
}

Results *batch_picker_previous(const BatchPicker *picker)
{
    return pick_good(picker, true);
}

Results *batch_picker_latest_good(const BatchPicker *picker)
{
    return pick_good(picker, false);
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

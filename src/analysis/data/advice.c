#include "analysis/data/advice.h"

#include "base/short_name.h"
#include "model/metric.h"

/* Advice is for misses that take this share of all misses' cycles, and this share of the run's. */
enum { LEAST_PERCENT = 4, LEAST_PERCENT_OF_RUN = 1, FEWEST_MISSES = 1000, FEWEST_HANDOVERS = 8 };

/* Of the misses of one object. */
enum { HOT_PERCENT = 5, MOSTLY_PERCENT = 75, NEARLY_ALL_PERCENT = 90, HALF = 50 };

enum { MOST_OBJECTS = 64, MOST_NAMES = 8, FEWEST_SKIPPED = 8, SHORTEST_ROW = 512 };

/* The misses of one struct wherever it lies, or of another object, but for those at first touch. */
typedef struct {
    const DataObject *object;
    const DataType *type; /* NULL unless it is a struct */
    const DataTotal *total;
    char *title;
    GPtrArray *uses; /* of DataUse */
    DataRow sum;
} Subject;

typedef struct {
    const DataSummary *summary;
    int64_t least_weight;
    GArray *advice;
} Adviser;

static bool matters(const Adviser *adviser, const int64_t counts[DATA_COUNT_COUNT])
{
    return data_count_misses(counts) >= FEWEST_MISSES &&
           data_weigh(counts) >= adviser->least_weight;
}

static bool has_share(int64_t part, const int64_t counts[DATA_COUNT_COUNT], int percent)
{
    return number_share(part, data_count_misses(counts)) >= percent;
}

static void add(const Adviser *adviser, const char *kind, const DataObject *object, int64_t weight,
                char *text)
{
    Advice advice = {kind, object, text, weight};
    g_array_append_val(adviser->advice, advice);
}

/* Without the name of its type. */
static const char *name_field(const Subject *subject, const char *field)
{
    size_t length = subject->type ? strlen(subject->type->name) : 0;
    return length > 0 && strlen(field) > length ? field + length + 1 : field;
}

/* "`a`, `b` and `c`" */
static char *list_names(const GPtrArray *names)
{
    GString *list = g_string_new("");
    size_t count = MIN(names->len, MOST_NAMES);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(list, "%s`%s`",
                               i == 0                ? ""
                               : i + 1 == names->len ? " and "
                                                     : ", ",
                               (const char *)names->pdata[i]);
    if (names->len > count)
        g_string_append_printf(list, " and %zu more", names->len - count);
    return g_string_free(list, FALSE);
}

static void add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (void *)name);
}

static DataRow sum_uses(const Subject *subject,
                        bool (*keeps)(const DataUse *use, const void *context), const void *context)
{
    DataRow sum = {0};
    for (size_t i = 0; i < subject->uses->len; i++)
        if (keeps(subject->uses->pdata[i], context))
            data_row_add(&sum, subject->uses->pdata[i]);
    return sum;
}

static bool is_same_pair(const DataUse *use, const void *other)
{
    return use->field == ((const DataUse *)other)->field &&
           use->partner == ((const DataUse *)other)->partner;
}

static void advise_reordering(const Adviser *adviser, const Subject *subject)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    const DataUse *best = NULL;
    DataRow best_sum = {0};
    for (size_t i = 0; i < subject->uses->len; i++) {
        const DataUse *use = subject->uses->pdata[i];
        if (use->distance < DATA_LINE_SIZE ||
            !has_share(use->counts[DATA_PAIRED], subject->sum.counts, 1))
            continue;
        DataRow sum = sum_uses(subject, is_same_pair, use);
        if (!has_share(sum.counts[DATA_PAIRED], sum.counts, HALF) ||
            !has_share(sum.counts[DATA_PAIRED], subject->sum.counts, HOT_PERCENT))
            continue;
        add_name(others, name_field(subject, use->field));
        add_name(others, name_field(subject, use->partner));
        if (sum.counts[DATA_PAIRED] > best_sum.counts[DATA_PAIRED]) {
            best = use;
            best_sum = sum;
        }
    }
    if (!best || !matters(adviser, best_sum.counts))
        return;
    g_ptr_array_remove(others, (void *)name_field(subject, best->field));
    g_ptr_array_remove(others, (void *)name_field(subject, best->partner));
    g_autofree char *more = list_names(others);
    add(adviser, "reorder", subject->object, data_weigh(best_sum.counts),
        g_strdup_printf("In `%s`, `%s` and `%s` are read together and lie %s bytes apart. Put them "
                        "side by side%s%s.",
                        subject->title, name_field(subject, best->partner),
                        name_field(subject, best->field), number_grouped(best->distance).text,
                        *more ? ", with " : "", more));
}

static bool is_of_field(const DataUse *use, const void *field)
{
    return use->field == field;
}

/* Returns their size. */
static int64_t list_hot_fields(const Adviser *adviser, const Subject *subject, GPtrArray *names)
{
    const GArray *fields = adviser->summary->profile->data->tables[DATA_FIELDS];
    int64_t size = 0;
    int64_t misses = 0;
    for (size_t i = 0; i < fields->len; i++) {
        const DataField *field = &g_array_index(fields, DataField, i);
        int64_t own = field->type == subject->object->type
                          ? data_count_misses(sum_uses(subject, is_of_field, field->name).counts)
                          : 0;
        if (has_share(own, subject->sum.counts, HOT_PERCENT)) {
            add_name(names, name_field(subject, field->name));
            size += field->size > 0 ? field->size : subject->type->size;
            misses += own;
        }
    }
    return has_share(misses, subject->sum.counts, MOSTLY_PERCENT) ? size : subject->type->size;
}

/* A smaller struct saves lines in a walk through an array, and otherwise only room in the last
 * level. */
static void advise_splitting(const Adviser *adviser, const Subject *subject)
{
    const int64_t *counts = subject->sum.counts;
    g_autoptr(GPtrArray) hot = g_ptr_array_new();
    if (!subject->type || data_find_kind(counts) != MISS_CAPACITY ||
        !(data_used_percent(counts) < HALF) ||
        2 * list_hot_fields(adviser, subject, hot) > subject->type->size ||
        subject->sum.stride >= FEWEST_SKIPPED * MAX(subject->type->size, DATA_LINE_SIZE / 4))
        return;
    g_autofree char *names = list_names(hot);
    bool is_in_order = has_share(counts[DATA_SEQUENTIAL] + counts[DATA_STRIDED], counts, HALF);
    g_autofree char *holder = short_name(subject->object->holder);
    if (*holder && hot->len == 1)
        add(adviser, "inline", subject->object, data_weigh(counts),
            g_strdup_printf("Of `%s`, only %s misses, and it is reached through `%s`. Keep it "
                            "beside that pointer.",
                            subject->title, names, holder));
    else if (is_in_order || has_share(counts[DATA_LAST_LEVEL], counts, HOT_PERCENT))
        add(adviser, "split", subject->object, data_weigh(counts),
            g_strdup_printf("Only %.0f%% of each fetched line of `%s` is used, and the misses are "
                            "on %s. Move the fields that are not used with %s to another struct.",
                            data_used_percent(counts), subject->title, names,
                            hot->len > 1 ? "these" : "it"));
}

static bool is_row_conflict(const DataUse *use, const void *context G_GNUC_UNUSED)
{
    return data_find_kind(use->counts) == MISS_CONFLICT && use->stride > 0 &&
           use->stride % SHORTEST_ROW == 0;
}

static void advise_padding(const Adviser *adviser, const Subject *subject)
{
    Cache cache = adviser->summary->profile->caches[CACHE_D1];
    DataRow sum = sum_uses(subject, is_row_conflict, NULL);
    if (!matters(adviser, sum.counts) || cache.ways <= 0 || sum.stride == 0)
        return;
    int64_t sets = MAX(cache.size / cache.ways / (sum.stride & -sum.stride), 1);
    g_autofree char *where =
        sets == 1 ? g_strdup("one set") : g_strdup_printf("%s sets", number_grouped(sets).text);
    add(adviser, "pad", subject->object, data_weigh(sum.counts),
        g_strdup_printf("In `%s`, rows of %s bytes fall into %s of the cache. Make each %d bytes "
                        "longer, or walk along the rows.",
                        subject->title, number_grouped(sum.stride).text, where, DATA_LINE_SIZE));
}

static bool is_long_step(const DataUse *use, const void *element_size)
{
    return data_find_kind(use->counts) == MISS_CAPACITY && data_used_percent(use->counts) < HALF &&
           has_share(use->counts[DATA_STRIDED], use->counts, NEARLY_ALL_PERCENT) &&
           *use->field != '+' &&
           use->stride >= MAX(FEWEST_SKIPPED * *(const int64_t *)element_size, 2 * DATA_LINE_SIZE);
}

static void advise_loop_order(const Adviser *adviser, const Subject *subject)
{
    DataRow sum = sum_uses(subject, is_long_step,
                           &(int64_t){subject->type                ? subject->type->size
                                      : subject->object->type != 0 ? 1
                                                                   : DATA_LINE_SIZE});
    if (matters(adviser, sum.counts))
        add(adviser, "interchange", subject->object, data_weigh(sum.counts),
            g_strdup_printf("`%s` is walked in steps of %s bytes, and %.0f%% of each fetched line "
                            "is used. Swap the loops, so that the inner one takes neighbours.",
                            subject->title, number_grouped(sum.stride).text,
                            data_used_percent(sum.counts)));
}

static bool is_repeated_pass(const DataUse *use, const void *context G_GNUC_UNUSED)
{
    return has_share(use->counts[MISS_CAPACITY], use->counts, MOSTLY_PERCENT) &&
           has_share(use->counts[DATA_SEQUENTIAL], use->counts, MOSTLY_PERCENT) &&
           data_used_percent(use->counts) >= MOSTLY_PERCENT;
}

static void advise_blocking(const Adviser *adviser, const Subject *subject)
{
    const int64_t *misses = subject->total->misses;
    DataRow sum = sum_uses(subject, is_repeated_pass, NULL);
    int64_t first = misses[CACHE_SIZE_COUNT - 1];
    size_t size = 0;
    while (size + 1 < CACHE_SIZE_COUNT &&
           has_share(misses[size] - first, sum.counts, 100 - NEARLY_ALL_PERCENT))
        size++;
    if (matters(adviser, sum.counts) && data_count_misses(sum.counts) > 2 * first)
        add(adviser, "block", subject->object, data_weigh(sum.counts),
            g_strdup_printf("`%s` is gone through again and again, and would need a cache of %s. "
                            "If you can, do all passes over a few KiB of it before the next.",
                            subject->title, data_name_size(size).text));
}

static bool is_other_conflict(const DataUse *use, const void *context G_GNUC_UNUSED)
{
    return has_share(use->counts[MISS_CONFLICT], use->counts, NEARLY_ALL_PERCENT) &&
           !is_row_conflict(use, NULL);
}

static void advise_offsets(const Adviser *adviser, const GArray *subjects)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const DataObject *first = NULL;
    int64_t counts[DATA_COUNT_COUNT] = {0};
    for (size_t i = 0; i < subjects->len; i++) {
        const Subject *subject = &g_array_index(subjects, Subject, i);
        DataRow sum = sum_uses(subject, is_other_conflict, NULL);
        if (data_weigh(sum.counts) < adviser->least_weight / 2 ||
            !has_share(data_count_misses(sum.counts), subject->sum.counts, NEARLY_ALL_PERCENT))
            continue;
        first = first ? first : subject->object;
        add_name(names, subject->title);
        costs_add(counts, sum.counts, DATA_COUNT_COUNT, 1);
    }
    g_autofree char *list = list_names(names);
    if (first && matters(adviser, counts))
        add(adviser, "offset", first, data_weigh(counts),
            g_strdup_printf(
                "What is used together of %s would fit the cache, but falls into the same sets. "
                "Start each part at another multiple of %d bytes within a page.",
                list, DATA_LINE_SIZE));
}

/* No simulated miss shows its cost, so it comes first. */
static void advise_alignment(const Adviser *adviser)
{
    const GArray *rows = adviser->summary->rows;
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const DataObject *first = NULL;
    for (size_t i = 0; i < rows->len; i++) {
        const DataRow *row = &g_array_index(rows, DataRow, i);
        if (row->counts[DATA_FALSE_SHARING] < FEWEST_HANDOVERS)
            continue;
        first = first ? first : row->object;
        g_ptr_array_add(titles, data_title(row->object, row->field));
        add_name(names, titles->pdata[titles->len - 1]);
    }
    g_autofree char *list = list_names(names);
    if (first)
        add(adviser, "align", first, INT64_MAX,
            g_strdup_printf("False sharing: one thread writes a cache line of %s while another "
                            "uses other bytes of it. Give each thread's part %d bytes of its own.",
                            list, DATA_LINE_SIZE));
}

static void clear_subject(void *data)
{
    g_free(((Subject *)data)->title);
    g_ptr_array_unref(((Subject *)data)->uses);
}

static const DataType *find_struct(const DataMisses *data, const DataObject *object)
{
    const GArray *fields = data->tables[DATA_FIELDS];
    for (size_t i = 0; object->type != 0 && i < fields->len; i++)
        if (g_array_index(fields, DataField, i).type == object->type)
            return data_type(data, object->type);
    return NULL;
}

static GArray *list_subjects(const DataSummary *summary)
{
    const DataMisses *data = summary->profile->data;
    GArray *subjects = g_array_new(FALSE, FALSE, sizeof(Subject));
    g_array_set_clear_func(subjects, clear_subject);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < MIN(summary->objects->len, MOST_OBJECTS); i++) {
        const DataTotal *total = &g_array_index(summary->objects, DataTotal, i);
        const DataObject *object = total->sum.object;
        const DataType *type = find_struct(data, object);
        void *number =
            type && object->name == type->name ? g_hash_table_lookup(numbers, type) : NULL;
        if (*object->name == '{')
            continue;
        if (!number) {
            Subject subject = {object, type, total, data_title(object, ""), g_ptr_array_new(), {0}};
            number = GUINT_TO_POINTER(g_array_append_val(subjects, subject)->len);
        }
        g_hash_table_insert(numbers, (void *)object, number);
        if (type && object->name == type->name)
            g_hash_table_insert(numbers, (void *)type, number);
    }
    for (size_t i = 0; i < data->tables[DATA_USES]->len; i++) {
        DataUse *use = &g_array_index(data->tables[DATA_USES], DataUse, i);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, summary->same[use->object]));
        if (number == 0 || data_find_kind(use->counts) == MISS_FIRST)
            continue;
        g_ptr_array_add(g_array_index(subjects, Subject, number - 1).uses, use);
        data_row_add(&g_array_index(subjects, Subject, number - 1).sum, use);
    }
    return subjects;
}

static void clear_advice(void *advice)
{
    g_free(((Advice *)advice)->text);
}

static int compare_advice(const void *left, const void *right)
{
    return number_compare(&((const Advice *)right)->weight, &((const Advice *)left)->weight);
}

/* A script cannot choose the layout of its data. */
GArray *advice_find(const DataSummary *summary)
{
    Adviser adviser = {
        summary,
        MAX(data_weigh(summary->all.sum.counts) / 100 * LEAST_PERCENT,
            profile_counts(summary->profile).estimated_cycles / 100 * LEAST_PERCENT_OF_RUN),
        g_array_new(FALSE, FALSE, sizeof(Advice))};
    g_array_set_clear_func(adviser.advice, clear_advice);
    if (*summary->profile->language)
        return adviser.advice;
    g_autoptr(GArray) subjects = list_subjects(summary);
    for (size_t i = 0; i < subjects->len; i++) {
        const Subject *subject = &g_array_index(subjects, Subject, i);
        if (!matters(&adviser, subject->sum.counts))
            continue;
        advise_reordering(&adviser, subject);
        advise_splitting(&adviser, subject);
        advise_padding(&adviser, subject);
        advise_loop_order(&adviser, subject);
        advise_blocking(&adviser, subject);
    }
    advise_offsets(&adviser, subjects);
    advise_alignment(&adviser);
    g_array_sort(adviser.advice, compare_advice);
    return adviser.advice;
}

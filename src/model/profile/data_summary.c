#include "model/profile/data_summary.h"

#include "base/short_name.h"

#include <inttypes.h>
#include <math.h>

void data_row_add(DataRow *row, const DataUse *use)
{
    for (size_t i = 0; i < DATA_COUNT_COUNT; i++)
        row->counts[i] = number_add_saturating(row->counts[i], use->counts[i]);
    if (use->stride != 0 && use->counts[DATA_STRIDED] > row->stride_misses) {
        row->stride = use->stride;
        row->stride_misses = use->counts[DATA_STRIDED];
    }
}

/* Several files, or two types that are allocated alike, may have the same object. */
static const DataObject **find_equals(const DataMisses *data)
{
    size_t count = data->tables[DATA_OBJECTS]->len;
    const DataObject **same = g_new0(const DataObject *, count + 1);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (size_t number = 1; number <= count; number++) {
        const DataObject *object = data_object(data, (int64_t)number);
        g_autoptr(GBytes) key = g_bytes_new(object, offsetof(DataObject, type));
        if (!(same[number] = g_hash_table_lookup(known, key)))
            g_hash_table_insert(known, g_steal_pointer(&key), (void *)(same[number] = object));
    }
    return same;
}

/* `array` has rows, or totals, which start with one. */
static DataRow *find_row(GArray *array, CostMap *numbers, const DataObject *object,
                         const char *field)
{
    uint32_t number =
        cost_map_insert(numbers, (CostKey){.words = {(uintptr_t)object, (uintptr_t)field}});
    g_array_set_size(array, cost_map_count(numbers));
    DataRow *row = (void *)(array->data + (size_t)number * g_array_get_element_size(array));
    row->object = object;
    row->field = field;
    return row;
}

static void add_reuse(DataTotal *total, const DataReuse *reuse)
{
    int64_t misses = 0;
    for (size_t size = CACHE_SIZE_COUNT; size-- > 0;)
        total->misses[size] =
            number_add_saturating(total->misses[size], misses += reuse->uses[size]);
    for (unsigned part = 0; part < SAMPLE_PART_COUNT; part++) {
        misses = 0;
        for (unsigned size = SAMPLED_SIZE_COUNT; size-- > 0;) {
            misses = number_add_saturating(misses, reuse->uses[reuse_count_of_part(part, size)]);
            total->misses[size] = number_add_saturating(total->misses[size], misses);
            total->sampled[size][part] = number_add_saturating(total->sampled[size][part], misses);
        }
    }
}

static double sum_parts(const int64_t parts[SAMPLE_PART_COUNT])
{
    double sum = 0;
    for (size_t part = 0; part < SAMPLE_PART_COUNT; part++)
        sum += (double)parts[part];
    return sum;
}

/* The spread of the parts gives the standard error. A short burst may be in none of them. */
bool data_size_is_known(const DataSummary *summary, const DataTotal *total, size_t size)
{
    enum { MOST_PERCENT = 5, STANDARD_ERRORS = 3, UNSEEN_BURST = 2500 };
    if (size >= SAMPLED_SIZE_COUNT || sum_parts(summary->all.sampled[0]) == 0)
        return true;
    double mean = sum_parts(total->sampled[size]) / SAMPLE_PART_COUNT;
    double squares = 0;
    for (size_t part = 0; part < SAMPLE_PART_COUNT; part++)
        squares += pow((double)total->sampled[size][part] - mean, 2);
    double error = sqrt(squares * SAMPLE_PART_COUNT / (SAMPLE_PART_COUNT - 1));
    return MAX(STANDARD_ERRORS * error, UNSEEN_BURST) <=
           (double)total->misses[size] * MOST_PERCENT / 100;
}

static int compare_rows(const void *left, const void *right, void *is_by_last_level)
{
    const DataRow *a = left;
    const DataRow *b = right;
    int order = is_by_last_level
                    ? number_compare(&b->counts[DATA_LAST_LEVEL], &a->counts[DATA_LAST_LEVEL])
                    : 0;
    return order != 0 ? order
                      : number_compare(&(int64_t){data_count_misses(b->counts)},
                                       &(int64_t){data_count_misses(a->counts)});
}

DataSummary *data_summary_new(const Profile *profile, bool is_by_last_level, GError **error)
{
    const DataMisses *data = profile->data;
    if (!profile_has_whole_data(profile)) {
        error_set(error,
                  data ? "only some of the profiles have misses by data; read them one at a time"
                       : "the profile has no misses by data; make it with --data, and take it "
                         "whole or by a marked phase");
        return NULL;
    }
    DataSummary *summary = g_new(DataSummary, 1);
    *summary =
        (DataSummary){profile, g_array_new(FALSE, TRUE, sizeof(DataRow)),
                      g_array_new(FALSE, TRUE, sizeof(DataTotal)), .same = find_equals(data)};
    g_auto(CostMap) rows;
    g_auto(CostMap) objects;
    cost_map_init(&rows, 1);
    cost_map_init(&objects, 1);
    for (size_t i = 0; i < data->tables[DATA_USES]->len; i++) {
        const DataUse *use = &g_array_index(data->tables[DATA_USES], DataUse, i);
        data_row_add(find_row(summary->rows, &rows, summary->same[use->object], use->field), use);
        data_row_add(find_row(summary->objects, &objects, summary->same[use->object],
                              profile_text(profile, 0)),
                     use);
        data_row_add(&summary->all.sum, use);
    }
    for (size_t i = 0; i < data->tables[DATA_REUSES]->len; i++) {
        const DataReuse *reuse = &g_array_index(data->tables[DATA_REUSES], DataReuse, i);
        add_reuse((DataTotal *)find_row(summary->objects, &objects, summary->same[reuse->object],
                                        profile_text(profile, 0)),
                  reuse);
        add_reuse(&summary->all, reuse);
    }
    g_array_sort_with_data(summary->rows, compare_rows, GINT_TO_POINTER(is_by_last_level));
    g_array_sort_with_data(summary->objects, compare_rows, GINT_TO_POINTER(is_by_last_level));
    return summary;
}

void data_summary_free(DataSummary *summary)
{
    if (!summary)
        return;
    g_array_unref(summary->rows);
    g_array_unref(summary->objects);
    g_free(summary->same);
    g_free(summary);
}

int64_t data_weigh(const int64_t counts[DATA_COUNT_COUNT])
{
    return data_count_misses(counts) * MISS_CYCLES + counts[DATA_LAST_LEVEL] * LAST_LEVEL_CYCLES;
}

MissKind data_find_kind(const int64_t counts[DATA_COUNT_COUNT])
{
    MissKind commonest = 0;
    for (MissKind kind = 0; kind < MISS_KIND_COUNT; kind++)
        commonest = counts[kind] > counts[commonest] ? kind : commonest;
    return commonest;
}

const char *data_name_kind(const int64_t counts[DATA_COUNT_COUNT])
{
    static const char *const names[MISS_KIND_COUNT] = {"first", "capacity", "conflict"};
    return data_count_misses(counts) > 0 ? names[data_find_kind(counts)] : "";
}

const char *data_name_pattern(const int64_t counts[DATA_COUNT_COUNT])
{
    int64_t scattered = data_count_misses(counts) - counts[DATA_SEQUENTIAL] - counts[DATA_STRIDED];
    if (data_count_misses(counts) == 0)
        return "";
    if (scattered > MAX(counts[DATA_SEQUENTIAL], counts[DATA_STRIDED]))
        return "scattered";
    return counts[DATA_STRIDED] > counts[DATA_SEQUENTIAL] ? "strided" : "sequential";
}

double data_used_percent(const int64_t counts[DATA_COUNT_COUNT])
{
    return number_share(counts[DATA_USED_BYTES], counts[DATA_LINES]) / DATA_LINE_SIZE;
}

char *data_title(const DataObject *object, const char *field)
{
    const char *separator = !*field ? "" : strchr("+{", *field) ? " " : ", ";
    size_t length = strlen(object->name);
    bool has_name = strncmp(field, object->name, length) == 0 && strchr(".", field[length]);
    g_autofree char *whole =
        has_name ? g_strdup(field) : g_strconcat(object->name, separator, field, NULL);
    return short_name(whole);
}

char *data_place(const DataObject *object)
{
    const char *slash = strrchr(object->file, '/');
    const char *name = slash ? slash + 1 : object->file;
    return object->line != 0 ? g_strdup_printf("%s:%" PRId64, name, object->line) : g_strdup(name);
}

NumberText data_name_size(size_t index)
{
    enum { KIB = 1024 };
    NumberText name;
    unsigned kib = (unsigned)SMALLEST_CACHE_SIZE / KIB << index;
    g_snprintf(name.text, sizeof name.text, "%u %ciB", kib < KIB ? kib : kib / KIB,
               kib < KIB ? 'K' : 'M');
    return name;
}

#include "analysis/data/data_changes.h"

#include "base/short_name.h"
#include "model/metric.h"
#include "model/profile/data_summary.h"
#include "model/profile/stacks.h"

enum { LEAST_RISE_PERCENT = 5, LEAST_SHARE = 30 };

typedef struct {
    const DataObject *objects[SIDE_COUNT]; /* NULL for a side that lacks it */
    const char *field;
    DataRow sides[SIDE_COUNT];
} Pair;

static int64_t rise_of(const Pair *pair)
{
    return data_weigh(pair->sides[SIDE_AFTER].counts) - data_weigh(pair->sides[SIDE_BEFORE].counts);
}

static int compare_pairs(const void *left, const void *right)
{
    return number_compare(&(int64_t){ABS(rise_of(right))}, &(int64_t){ABS(rise_of(left))});
}

/* The largest change comes first. */
static GArray *list_pairs(const Profile *const profiles[SIDE_COUNT], const char *phase,
                          bool has_fields)
{
    GArray *pairs = g_array_new(FALSE, TRUE, sizeof(Pair));
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const DataMisses *data = profiles[side]->data;
        for (size_t i = 0; i < data->tables[DATA_USES]->len; i++) {
            const DataUse *use = &g_array_index(data->tables[DATA_USES], DataUse, i);
            if (!phase_is_within(use->phase, phase))
                continue;
            const DataObject *object = data_object(data, use->object);
            const char *field = has_fields ? use->field : "";
            g_autofree char *key = g_strconcat(object->name, "\n", field, NULL);
            guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
            if (number == 0)
                g_hash_table_insert(
                    numbers, g_steal_pointer(&key),
                    GUINT_TO_POINTER(number = g_array_set_size(pairs, pairs->len + 1)->len));
            Pair *pair = &g_array_index(pairs, Pair, number - 1);
            pair->objects[side] = object;
            pair->field = field;
            data_row_add(&pair->sides[side], use);
        }
    }
    g_array_sort(pairs, compare_pairs);
    return pairs;
}

static const DataObject *object_of(const Pair *pair)
{
    return pair->objects[SIDE_AFTER] ? pair->objects[SIDE_AFTER] : pair->objects[SIDE_BEFORE];
}

static char *describe_growth(const Profile *const profiles[SIDE_COUNT], const Pair *pair)
{
    const DataType *types[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!(types[side] = pair->objects[side]
                                ? data_type(profiles[side]->data, pair->objects[side]->type)
                                : NULL))
            return NULL;
    if (strcmp(types[SIDE_BEFORE]->name, types[SIDE_AFTER]->name) != 0 ||
        types[SIDE_AFTER]->size <= types[SIDE_BEFORE]->size)
        return NULL;
    g_autofree char *name = short_name(types[SIDE_AFTER]->name);
    return g_strdup_printf("`%s` grew from %s to %s bytes", name,
                           number_grouped(types[SIDE_BEFORE]->size).text,
                           number_grouped(types[SIDE_AFTER]->size).text);
}

static char *describe_rise(const Pair *pair)
{
    int64_t rises[DATA_COUNT_COUNT];
    for (size_t i = 0; i < DATA_COUNT_COUNT; i++)
        rises[i] = pair->sides[SIDE_AFTER].counts[i] - pair->sides[SIDE_BEFORE].counts[i];
    static const char *const kinds[MISS_KIND_COUNT] = {"misses at first touch", "misses",
                                                       "conflict misses"};
    g_autofree char *title = data_title(object_of(pair), "");
    g_autofree char *place = data_place(object_of(pair));
    return g_strdup_printf(
        "more %s in `%s`%s%s",
        kinds[data_count_misses(rises) > 0 ? data_find_kind(rises) : MISS_CAPACITY], title,
        *place ? ", " : "", place);
}

char *data_changes_explain(const Profile *const profiles[SIDE_COUNT], const char *phase)
{
    if (!profiles[SIDE_BEFORE]->data || !profiles[SIDE_AFTER]->data)
        return NULL;
    g_autoptr(GArray) pairs = list_pairs(profiles, phase, false);
    int64_t before = 0;
    int64_t rise = 0;
    const Pair *largest = NULL;
    for (size_t i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        before += data_weigh(pair->sides[SIDE_BEFORE].counts);
        rise += rise_of(pair);
        largest = !largest && rise_of(pair) > 0 ? pair : largest;
    }
    if (!largest || rise <= before / 100 * LEAST_RISE_PERCENT ||
        number_share(rise_of(largest), rise) < LEAST_SHARE)
        return NULL;
    char *growth = describe_growth(profiles, largest);
    return growth ? growth : describe_rise(largest);
}

void data_changes_report(const Profile *const profiles[SIDE_COUNT], size_t limit, Report *report)
{
    if (!profile_has_whole_data(profiles[SIDE_BEFORE]) ||
        !profile_has_whole_data(profiles[SIDE_AFTER]))
        return;
    g_autoptr(GArray) pairs = list_pairs(profiles, "", true);
    Table *table = report_add_data(report, "data", NULL, 0);
    Table *view = report_add_view(report, "Misses by data", NULL, 0);
    table_add_text_columns(table, NAMES("name", "field", "event"));
    table_add_text_columns(view, NAMES("data", "event"));
    table_add_change_columns(table);
    table_add_change_columns(view);
    for (size_t i = 0; i < MIN(pairs->len, limit); i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        g_autofree char *title = data_title(object_of(pair), pair->field);
        for (size_t is_last = 0; is_last < 2; is_last++) {
            const char *event = metrics[is_last ? METRIC_l2_miss : METRIC_data_l1_miss].name;
            int64_t misses[SIDE_COUNT];
            for (Side side = 0; side < SIDE_COUNT; side++)
                misses[side] = is_last ? pair->sides[side].counts[DATA_LAST_LEVEL]
                                       : data_count_misses(pair->sides[side].counts);
            if (misses[SIDE_BEFORE] == misses[SIDE_AFTER])
                continue;
            table_add_text(table, object_of(pair)->name);
            table_add_text(table, pair->field);
            table_add_text(view, title);
            table_add_text(table, event);
            table_add_text(view, event);
            table_add_change(table, misses[SIDE_BEFORE], misses[SIDE_AFTER]);
            table_add_change(view, misses[SIDE_BEFORE], misses[SIDE_AFTER]);
        }
    }
    g_autofree char *cause = data_changes_explain(profiles, "");
    if (cause)
        report_add_note(report, "The largest rise: %s.", cause);
}

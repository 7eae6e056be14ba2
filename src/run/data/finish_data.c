#include "run/data/finish_data.h"

#include "run/data/layouts.h"

#include <inttypes.h>

enum { SHORTEST_STEP = 16, FEWEST_STEPS = 16 };

typedef struct {
    RecordedData *recorded;
    DataMisses *data;
    int64_t *objects;                   /* by group; 0 until it is needed */
    GHashTable *rows[DATA_TABLE_COUNT]; /* from the bytes that tell records apart to a row */
} Finishing;

/* Returns the number of the record that starts with the same `size` bytes, which may be new. */
static guint add_record(const Finishing *finishing, DataTable table, const void *record,
                        size_t size, bool *is_new)
{
    GArray *records = finishing->data->tables[table];
    g_autoptr(GBytes) key = g_bytes_new(record, size);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(finishing->rows[table], key));
    if ((*is_new = number == 0)) {
        number = g_array_append_vals(records, record, 1)->len;
        g_hash_table_insert(finishing->rows[table], g_steal_pointer(&key),
                            GUINT_TO_POINTER(number));
    }
    return number;
}

static const char *keep(const Finishing *finishing, char *text)
{
    const char *kept = recorded_data_keep_text(finishing->recorded, text);
    g_free(text);
    return kept;
}

static const char *name_field(const Finishing *finishing, const Type *type, const Field *field)
{
    return keep(finishing,
                g_strconcat(type->name, field ? "." : NULL, field ? field->name : NULL, NULL));
}

static int64_t add_type(const Finishing *finishing, const Type *type)
{
    DataType record = {name_field(finishing, type, NULL), (int64_t)type->size};
    bool is_new = false;
    int64_t number = add_record(finishing, DATA_TYPES, &record, sizeof record, &is_new);
    for (size_t i = 0; is_new && i < type->fields->len; i++) {
        const Field *field = &g_array_index(type->fields, Field, i);
        DataField named = {number, name_field(finishing, type, field), (int64_t)field->offset,
                           (int64_t)field->size};
        g_array_append_val(finishing->data->tables[DATA_FIELDS], named);
    }
    return number;
}

static int64_t find_object(const Finishing *finishing, uint64_t number)
{
    const Group *group = recorded_group(finishing->recorded, number);
    const Type *type = group->layout.type;
    DataObject object = group->object;
    bool is_new = false;
    if (finishing->objects[number] != 0)
        return finishing->objects[number];
    object.type = type ? add_type(finishing, type) : 0;
    if (type && group->kind == OWNER_HEAP)
        object.name = keep(finishing, g_strconcat(type->name, type->is_struct ? "" : "[]", NULL));
    else if (group->kind == OWNER_HEAP && object.line == 0 && group->least_size > 0 &&
             group->least_size == group->most_size)
        object.name =
            keep(finishing, g_strdup_printf("%s (%s bytes)", object.name,
                                            number_grouped((int64_t)group->least_size).text));
    return finishing->objects[number] =
               add_record(finishing, DATA_OBJECTS, &object, offsetof(DataObject, holder), &is_new);
}

/* NULL if the offsets may lie in several. */
static const Field *find_field(Layout layout, EngineOffsets offsets)
{
    uint64_t size = layout.type->size;
    if (layout.is_array && offsets.step % size != 0 && offsets.least / size != offsets.most / size)
        return NULL;
    if (!layout_fold(layout, &offsets.least) || !layout_fold(layout, &offsets.most))
        return NULL;
    const Field *field = type_find_field(layout.type, offsets.least);
    return field == type_find_field(layout.type, offsets.most) ? field : NULL;
}

/* In a sequence, the step is only that of the cache's lines. */
static char *name_offsets(const Group *group, const RecordedUse *use, EngineOffsets offsets)
{
    int64_t misses = data_count_misses(use->counts);
    if (offsets.step == 0 &&
        (group->most_size <= LARGEST_STRUCT || use->counts[DATA_FALSE_SHARING] > 0))
        return g_strdup_printf("+%" PRIu64, offsets.least);
    bool has_step = offsets.step >= SHORTEST_STEP && offsets.step <= LARGEST_STRUCT &&
                    misses >= FEWEST_STEPS &&
                    (offsets.step != DATA_LINE_SIZE || 2 * use->counts[DATA_SEQUENTIAL] < misses);
    return has_step ? g_strdup_printf("+%" PRIu64 " of each %" PRIu64, offsets.least % offsets.step,
                                      offsets.step)
                    : NULL;
}

static const char *describe_offsets(const Finishing *finishing, const Group *group,
                                    const RecordedUse *use, EngineOffsets offsets)
{
    const Type *type = group->layout.type;
    if (group->least_size == 0)
        return keep(finishing, NULL);
    if (use->is_allocating)
        return keep(finishing, g_strdup(DATA_OF_ALLOCATOR));
    if (type && !group->layout.is_array && offsets.most >= group->layout.start + type->size &&
        !find_field(group->layout, offsets))
        return keep(finishing, g_strdup("{after it}"));
    if (type && type->is_struct)
        return name_field(finishing, type, find_field(group->layout, offsets));
    return keep(finishing, !type || use->counts[DATA_FALSE_SHARING] > 0
                               ? name_offsets(group, use, offsets)
                               : NULL);
}

/* The partner must be another field of the same element. */
static void add_partner(const Finishing *finishing, const Group *group, const RecordedUse *use,
                        DataUse *record)
{
    EngineOffsets own = use->offsets;
    int64_t distance = use->partner.value;
    Layout layout = group->layout;
    uint64_t size = layout.type && layout.is_array ? layout.type->size
                    : own.step != 0                ? own.step
                                                   : group->least_size;
    int64_t place = size > 0 ? (int64_t)(own.least % size) + distance : -1;
    if (use->partner.lead == 0 || place < 0 || (uint64_t)place >= size || use->is_allocating ||
        !*record->field)
        return;
    const char *partner = describe_offsets(
        finishing, group, use,
        (EngineOffsets){own.least + (uint64_t)distance, own.most + (uint64_t)distance, own.step});
    if (partner == record->field ||
        (layout.type &&
         (!find_field(layout, own) || partner == name_field(finishing, layout.type, NULL))))
        return;
    record->partner = partner;
    record->distance = ABS(distance);
}

static void add_use(const Finishing *finishing, UseKey key, const RecordedUse *use,
                    const char *phase)
{
    const Profile *profile = finishing->recorded->profile;
    const Group *group = recorded_group(finishing->recorded, key.group);
    LineKey line = finishing->recorded->lines.keys[key.line].line;
    bool has_stride =
        use->stride.lead > 0 && 2 * use->counts[DATA_STRIDED] > data_count_misses(use->counts);
    DataUse record = {find_object(finishing, key.group),
                      describe_offsets(finishing, group, use, use->offsets),
                      profile_text(profile, line.function != UINT32_MAX
                                                ? profile_function(profile, line.function).name
                                                : 0),
                      profile_text(profile, line.file),
                      line.line,
                      phase,
                      has_stride ? ABS((int64_t)use->stride.value) : 0,
                      .partner = profile_text(profile, 0)};
    add_partner(finishing, group, use, &record);
    bool is_new = false;
    guint number = add_record(finishing, DATA_USES, &record, offsetof(DataUse, counts), &is_new);
    costs_add(g_array_index(finishing->data->tables[DATA_USES], DataUse, number - 1).counts,
              use->counts, DATA_COUNT_COUNT, 1);
}

static void add_reuse(const Finishing *finishing, uint64_t group, const int64_t *uses,
                      const char *phase)
{
    if (costs_are_zero(uses, REUSE_COUNT_COUNT))
        return;
    DataReuse record = {find_object(finishing, group), .phase = phase};
    bool is_new = false;
    guint number = add_record(finishing, DATA_REUSES, &record, offsetof(DataReuse, uses), &is_new);
    costs_add(g_array_index(finishing->data->tables[DATA_REUSES], DataReuse, number - 1).uses, uses,
              REUSE_COUNT_COUNT, 1);
}

void finish_data(RecordedData *data, const StringId *phases)
{
    layouts_find(data);
    g_autofree int64_t *objects = g_new0(int64_t, data->groups->len + 1);
    Finishing finishing = {data, data->profile->data = data_misses_new(), .objects = objects};
    for (DataTable table = 0; table < DATA_TABLE_COUNT; table++)
        finishing.rows[table] =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (uint32_t row = 0; row < cost_map_count(&data->uses); row++) {
        UseKey key;
        RecordedUse use;
        memcpy(&key, &data->uses.keys[row], sizeof key);
        memcpy(&use, cost_map_row(&data->uses, row), sizeof use);
        add_use(&finishing, key, &use, profile_text(data->profile, phases[key.phase]));
    }
    for (uint32_t row = 0; row < cost_map_count(&data->reuses); row++)
        add_reuse(&finishing, data->reuses.keys[row].words[0], cost_map_row(&data->reuses, row),
                  profile_text(data->profile, phases[data->reuses.keys[row].words[1]]));
    for (DataTable table = 0; table < DATA_TABLE_COUNT; table++)
        g_hash_table_unref(finishing.rows[table]);
}

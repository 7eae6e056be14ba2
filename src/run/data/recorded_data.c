#include "run/data/recorded_data.h"

#include "base/text.h"

typedef struct {
    VariableSymbol symbol; /* with no name for the rest of a file */
    CodeMapping file;
} RecordedVariable;

RecordedData *recorded_data_new(Profile *profile, CodeMap *code)
{
    RecordedData *data = g_new(RecordedData, 1);
    *data = (RecordedData){profile,
                           code,
                           g_array_new(FALSE, FALSE, sizeof(Group)),
                           .variables = g_array_new(FALSE, FALSE, sizeof(RecordedVariable)),
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                           .pointers = g_array_new(FALSE, FALSE, sizeof(RecordedPointer)),
                           types_new()};
    cost_map_init(&data->group_numbers, 1);
    cost_map_init(&data->lines, 1);
    cost_map_init(&data->uses, sizeof(RecordedUse) / sizeof(int64_t));
    cost_map_init(&data->reuses, REUSE_COUNT_COUNT);
    return data;
}

void recorded_data_free(RecordedData *data)
{
    if (!data)
        return;
    g_array_unref(data->groups);
    cost_map_clear(&data->group_numbers);
    g_array_unref(data->variables);
    g_hash_table_unref(data->answers);
    cost_map_clear(&data->lines);
    cost_map_clear(&data->uses);
    cost_map_clear(&data->reuses);
    g_array_unref(data->pointers);
    types_free(data->types);
    g_free(data);
}

void recorded_data_reset(RecordedData *data)
{
    cost_map_empty(&data->uses);
    cost_map_empty(&data->reuses);
    for (size_t i = 0; i < data->groups->len; i++)
        recorded_group(data, i)->misses = 0;
}

const char *recorded_data_keep_text(const RecordedData *data, const char *text)
{
    g_autofree char *printable = text_printable(slice_trim(slice_of(text ? text : "")));
    return profile_keep_text(data->profile, printable);
}

uint32_t recorded_data_add_group(RecordedData *data, CostKey key, Group group)
{
    uint32_t number = cost_map_insert(&data->group_numbers, key);
    if (number == data->groups->len) {
        group.object.name = recorded_data_keep_text(data, group.object.name);
        group.object.file = recorded_data_keep_text(data, group.object.file);
        group.object.holder = profile_text(data->profile, 0);
        g_array_append_val(data->groups, group);
    }
    return number;
}

static void add_variable(RecordedData *data, RecordedVariable variable, bool has_type,
                         GArray *answer)
{
    EngineVariable told = {variable.symbol.place, variable.symbol.size, data->variables->len,
                           has_type};
    g_array_append_val(answer, told);
    g_array_append_val(data->variables, variable);
}

const GArray *recorded_data_list_variables(RecordedData *data, CodeMapping mapping)
{
    GArray *answer = g_hash_table_lookup(data->answers, GUINT_TO_POINTER(mapping.file));
    if (answer)
        return answer;
    g_hash_table_insert(data->answers, GUINT_TO_POINTER(mapping.file),
                        answer = g_array_new(FALSE, FALSE, sizeof(EngineVariable)));
    Symbols *symbols = code_map_symbols(data->code, mapping);
    VariableSymbol whole = {0};
    g_autoptr(GArray) listed = symbols ? symbols_list_variables(symbols, &whole) : NULL;
    bool has_types = symbols && !*data->profile->language && symbols_debug_info(symbols);
    add_variable(data, (RecordedVariable){whole, mapping}, has_types, answer);
    for (size_t i = 0; listed && i < listed->len; i++) {
        VariableSymbol symbol = g_array_index(listed, VariableSymbol, i);
        add_variable(data, (RecordedVariable){symbol, mapping},
                     has_types && symbol.size >= sizeof(void *), answer);
    }
    return answer;
}

/* A compiler numbers the static variables of functions, and a library gives its own a version. */
static char *name_variable(const char *symbol)
{
    g_autofree char *bare = g_strndup(symbol, strcspn(symbol, "@"));
    char *dot = strrchr(bare, '.');
    if (dot && dot > bare && dot[1 + strspn(dot + 1, "0123456789")] == '\0')
        *dot = '\0';
    return symbol_demangle(bare);
}

bool recorded_data_find_variable(RecordedData *data, uint32_t number, uint32_t *group)
{
    if (number >= data->variables->len)
        return false;
    RecordedVariable variable = g_array_index(data->variables, RecordedVariable, number);
    VariableSymbol symbol = variable.symbol;
    const char *path = code_map_path(data->code, variable.file);
    g_autofree char *file_name = g_path_get_basename(path);
    g_autofree char *name =
        symbol.symbol ? name_variable(symbol.symbol) : g_strdup_printf("{data of %s}", file_name);
    uint64_t size = symbol.symbol ? symbol.size : 0;
    *group = recorded_data_add_group(
        data, (CostKey){.words = {OWNER_VARIABLE, number}},
        (Group){OWNER_VARIABLE,
                {.name = name, path},
                size,
                size,
                size,
                symbol.symbol ? code_map_symbols(data->code, variable.file) : NULL,
                .address = symbol.address});
    return true;
}

static EngineOffsets join_offsets(EngineOffsets a, EngineOffsets b)
{
    uint64_t least = MIN(a.least, b.least);
    return (EngineOffsets){
        least, MAX(a.most, b.most),
        common_divisor(common_divisor(a.step, b.step), MAX(a.least, b.least) - least)};
}

void recorded_data_add_use(RecordedData *data, UseKey key, const EngineDataUse *use)
{
    CostKey words;
    memcpy(&words, &key, sizeof words);
    uint32_t count = cost_map_count(&data->uses);
    uint32_t row = cost_map_insert(&data->uses, words);
    RecordedUse sum;
    memcpy(&sum, cost_map_row(&data->uses, row), sizeof sum);
    sum.offsets = row == count ? use->offsets : join_offsets(sum.offsets, use->offsets);
    majority_vote(&sum.stride, use->stride);
    majority_vote(&sum.partner, use->partner);
    sum.is_allocating = use->is_allocating;
    for (size_t i = 0; i < DATA_COUNT_COUNT; i++)
        sum.counts[i] += use->counts[i];
    memcpy(cost_map_row(&data->uses, row), &sum, sizeof sum);
    recorded_group(data, key.group)->misses +=
        (int64_t)use->counts[MISS_FIRST] + use->counts[MISS_CAPACITY] + use->counts[MISS_CONFLICT] +
        use->counts[DATA_FALSE_SHARING];
}

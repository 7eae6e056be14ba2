#include "parse/callgrind/stacks.h"

/* What the file's own numbers stand for in the profile. Each starts with that of number 0. */
typedef struct StackTables {
    GArray *names, *functions, *frames;     /* of uint32_t */
    int64_t earlier_types, earlier_objects; /* of the files before */
} StackTables;

void callgrind_forget_stacks(CallgrindReader *reader)
{
    if (!reader->stacks)
        return;
    g_array_unref(reader->stacks->names);
    g_array_unref(reader->stacks->functions);
    g_array_unref(reader->stacks->frames);
    g_clear_pointer(&reader->stacks, g_free);
}

static GArray *table_new(uint32_t first)
{
    return g_array_append_val(g_array_new(FALSE, FALSE, sizeof first), first);
}

static bool take_number(Slice *words, int64_t *number)
{
    enum { SAFE_DIGITS = 18 };
    size_t length = 0;
    for (*number = 0;
         length < MIN(words->length, SAFE_DIGITS) && g_ascii_isdigit(words->start[length]);
         length++)
        *number = *number * 10 + (words->start[length] - '0');
    bool ends = length == words->length || words->start[length] == ' ';
    *words = slice_skip(*words, MIN(length + 1, words->length));
    return length > 0 && ends;
}

/* With no `table`, it is a line number. */
static bool take(Slice *words, const GArray *table, uint32_t *value)
{
    int64_t number = 0;
    if (!take_number(words, &number) || number >= (table ? table->len : UINT32_MAX))
        return false;
    *value = table ? g_array_index(table, uint32_t, number) : (uint32_t)number;
    return true;
}

static bool define(GArray *table, uint32_t value)
{
    g_array_append_val(table, value);
    return true;
}

static bool read_name(Profile *profile, StackTables *tables, Slice words)
{
    return define(tables->names, string_pool_add(profile->strings, slice_trim(words)));
}

static bool read_function(Profile *profile, StackTables *tables, Slice words)
{
    FunctionKey key = {0};
    return take(&words, tables->names, &key.name) && take(&words, tables->names, &key.file) &&
           take(&words, tables->names, &key.object) &&
           define(tables->functions,
                  cost_map_insert(&profile->functions, (CostKey){.function = key}));
}

static bool read_frame(Profile *profile, StackTables *tables, Slice words)
{
    FrameKey key = {0};
    return take(&words, tables->frames, (uint32_t *)&key.parent) &&
           take(&words, tables->functions, &key.function) && key.function != UINT32_MAX &&
           take(&words, tables->names, &key.file) && take(&words, NULL, &key.line) &&
           define(tables->frames, cost_map_insert(&profile->frames, (CostKey){.frame = key}));
}

static bool read_sample(const CallgrindReader *reader, Slice words)
{
    CostMap *samples = &reader->profile->samples;
    const StackTables *tables = reader->stacks;
    SampleKey key = {0};
    int64_t costs[EVENT_LIMIT + 1];
    memset(costs, 0, samples->width * sizeof *costs);
    bool is_valid = take(&words, tables->frames, (uint32_t *)&key.frame) && key.frame != NO_FRAME &&
                    take(&words, tables->names, &key.phase) &&
                    take(&words, tables->names, &key.file) && take(&words, NULL, &key.line) &&
                    take_number(&words, &costs[reader->event_count]);
    for (size_t column = 0; is_valid && words.length > 0; column++)
        is_valid = column < reader->event_count &&
                   take_number(&words, &costs[reader->event_order[column]]);
    if (!is_valid)
        return false;
    uint32_t row = cost_map_insert(samples, (CostKey){.sample = key});
    return costs_add(cost_map_row(samples, row), costs, samples->width, 1);
}

static bool read_source(Profile *profile, const StackTables *tables, Slice words)
{
    enum { DIGITS = 4 };
    StringId file = 0;
    if (!take(&words, tables->names, &file) || words.length % DIGITS != 0)
        return false;
    GArray *hashes = g_array_new(FALSE, TRUE, sizeof(uint16_t));
    g_hash_table_insert(profile->sources, GUINT_TO_POINTER(file),
                        g_array_set_size(hashes, (guint)(words.length / DIGITS)));
    for (size_t i = 0; i < words.length; i++) {
        uint16_t *hash = &g_array_index(hashes, uint16_t, i / DIGITS);
        if (!g_ascii_isxdigit(words.start[i]))
            return false;
        *hash = (uint16_t)(*hash << 4 | g_ascii_xdigit_value(words.start[i]));
    }
    return true;
}

static bool take_data_member(Profile *profile, const StackTables *tables, char kind, Slice *words,
                             DataMember *member)
{
    /* So that no sum of a file's counts overflows. */
    static const int64_t largest = INT64_C(1) << 44;
    if (kind == 'N') {
        StringId name = 0;
        bool is_valid = take(words, tables->names, &name);
        member->text = profile_text(profile, name);
        return is_valid;
    }
    if (!take_number(words, &member->number) || member->number > largest)
        return false;
    if (kind == '-' || member->number == 0)
        return kind != 'O';
    member->number += kind == 'Y' ? tables->earlier_types : tables->earlier_objects;
    return member->number <= profile->data->tables[kind == 'Y' ? DATA_TYPES : DATA_OBJECTS]->len;
}

static bool read_data(Profile *profile, const StackTables *tables, DataTable table, Slice words)
{
    const DataLayout *layout = &data_layouts[table];
    DataMember members[DATA_MEMBER_LIMIT] = {0};
    size_t fewest = strlen(layout->members);
    profile->data = profile->data ? profile->data : data_misses_new();
    for (size_t i = 0; i < fewest || words.length > 0; i++)
        if (i == layout->size / sizeof *members ||
            !take_data_member(profile, tables, (char)(i < fewest ? layout->members[i] : '-'),
                              &words, &members[i]))
            return false;
    g_array_append_vals(profile->data->tables[table], members, 1);
    return true;
}

static bool read_record(CallgrindReader *reader, Slice line)
{
    if (slice_take_prefix(&line, "sample="))
        return read_sample(reader, line);
    if (slice_take_prefix(&line, "frame="))
        return read_frame(reader->profile, reader->stacks, line);
    if (slice_take_prefix(&line, "name="))
        return read_name(reader->profile, reader->stacks, line);
    if (slice_take_prefix(&line, "function="))
        return read_function(reader->profile, reader->stacks, line);
    for (DataTable table = 0; table < DATA_TABLE_COUNT; table++)
        if (slice_take_prefix(&line, data_layouts[table].key + 1))
            return read_data(reader->profile, reader->stacks, table, line);
    return !slice_take_prefix(&line, "source=") ||
           read_source(reader->profile, reader->stacks, line);
}

bool callgrind_read_comment(CallgrindReader *reader, Slice line)
{
    line = slice_trim(line);
    if (slice_equals(line, "uncounted")) {
        reader->next_call_is_uncounted = true;
    } else if (reader->profile->wants_stacks && slice_equals(line, "stacks")) {
        callgrind_forget_stacks(reader);
        reader->stacks = g_new(StackTables, 1);
        const DataMisses *data = reader->profile->data;
        *reader->stacks = (StackTables){
            table_new(0), table_new(UINT32_MAX), table_new((uint32_t)NO_FRAME),
            data ? data->tables[DATA_TYPES]->len : 0, data ? data->tables[DATA_OBJECTS]->len : 0};
    } else if (reader->stacks && !read_record(reader, line)) {
        return callgrind_fail(reader,
                              "this line of its stacks makes no sense; the file is damaged");
    }
    return true;
}

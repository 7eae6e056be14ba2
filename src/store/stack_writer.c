#include "store/stack_writer.h"

#include "model/profile/stacks.h"

#include <inttypes.h>

typedef struct {
    FILE *stream;
    const Profile *profile;
    uint32_t *names, *functions; /* their numbers in the file; 0 until they are written */
    uint32_t name_count, function_count;
} Writer;

/* A large profile has millions of numbers, and printf would take most of the time. */
void profile_write_numbers(FILE *stream, const char *start, const int64_t *numbers, size_t count,
                           size_t fewest)
{
    char line[(EVENT_LIMIT + 8) * sizeof " -9223372036854775808"];
    char *first = line + sizeof line;
    while (count > fewest && numbers[count - 1] == 0)
        count--;
    for (char separator = '\n'; count-- > 0; separator = ' ') {
        *--first = separator;
        uint64_t rest = numbers[count] < 0 ? -(uint64_t)numbers[count] : (uint64_t)numbers[count];
        do
            *--first = (char)('0' + rest % 10);
        while ((rest /= 10) > 0);
        if (numbers[count] < 0)
            *--first = '-';
    }
    fputs_unlocked(start, stream);
    fwrite_unlocked(first, 1, (size_t)(line + sizeof line - first), stream);
}

static uint32_t name_number(Writer *writer, StringId name)
{
    if (name != 0 && writer->names[name] == 0) {
        fprintf(writer->stream, "#name=%s\n", profile_text(writer->profile, name));
        writer->names[name] = ++writer->name_count;
    }
    return writer->names[name];
}

static uint32_t function_number(Writer *writer, uint32_t function)
{
    if (writer->functions[function] != 0)
        return writer->functions[function];
    FunctionKey key = profile_function(writer->profile, function);
    int64_t numbers[3];
    numbers[0] = name_number(writer, key.name);
    numbers[1] = name_number(writer, key.file);
    numbers[2] = name_number(writer, key.object);
    profile_write_numbers(writer->stream, "#function=", numbers, 3, 3);
    return writer->functions[function] = ++writer->function_count;
}

static void write_frame(Writer *writer, FrameKey key)
{
    int64_t numbers[] = {key.parent + 1, function_number(writer, key.function), 0, key.line};
    numbers[2] = name_number(writer, key.file);
    profile_write_numbers(writer->stream, "#frame=", numbers, G_N_ELEMENTS(numbers),
                          G_N_ELEMENTS(numbers));
}

static void write_sample(Writer *writer, SampleKey key, const int64_t *costs)
{
    enum { HEAD = 5 };
    size_t count = writer->profile->events.count;
    int64_t numbers[HEAD + EVENT_LIMIT];
    numbers[0] = key.frame + 1;
    numbers[1] = name_number(writer, key.phase);
    numbers[2] = name_number(writer, key.file);
    numbers[3] = key.line;
    numbers[4] = costs[count];
    memcpy(numbers + HEAD, costs, count * sizeof *costs);
    profile_write_numbers(writer->stream, "#sample=", numbers, HEAD + count, HEAD);
}

static void write_source(Writer *writer, StringId file, const GArray *hashes)
{
    fprintf(writer->stream, "#source=%" PRIu32 " ", name_number(writer, file));
    for (size_t i = 0; i < hashes->len; i++)
        fprintf(writer->stream, "%04x", g_array_index(hashes, uint16_t, i));
    fputc('\n', writer->stream);
}

static void write_data(Writer *writer, const DataLayout *layout, const GArray *records,
                       GHashTable *ids)
{
    size_t count = layout->size / sizeof(DataMember);
    for (size_t row = 0; row < records->len; row++) {
        DataMember members[DATA_MEMBER_LIMIT];
        int64_t numbers[DATA_MEMBER_LIMIT];
        memcpy(members, records->data + row * layout->size, layout->size);
        for (size_t i = 0; i < count; i++)
            numbers[i] =
                i < strlen(layout->members) && layout->members[i] == 'N'
                    ? name_number(writer,
                                  GPOINTER_TO_UINT(g_hash_table_lookup(ids, members[i].text)))
                    : members[i].number;
        profile_write_numbers(writer->stream, layout->key, numbers, count, strlen(layout->members));
    }
}

void stacks_write(FILE *stream, const Profile *profile)
{
    g_autofree uint32_t *names = g_new0(uint32_t, string_pool_count(profile->strings));
    g_autofree uint32_t *functions = g_new0(uint32_t, cost_map_count(&profile->functions) + 1);
    Writer writer = {stream, profile, names, functions, 0, 0};
    fputs("\n#stacks\n", stream);
    for (uint32_t row = 0; row < cost_map_count(&profile->frames); row++)
        write_frame(&writer, profile->frames.keys[row].frame);
    for (uint32_t row = 0; row < cost_map_count(&profile->samples); row++)
        if (!costs_are_zero(cost_map_row(&profile->samples, row), profile->samples.width))
            write_sample(&writer, profile->samples.keys[row].sample,
                         cost_map_row(&profile->samples, row));
    for (StringId file = 0; file < string_pool_count(profile->strings); file++) {
        const GArray *hashes = g_hash_table_lookup(profile->sources, GUINT_TO_POINTER(file));
        if (hashes)
            write_source(&writer, file, hashes);
    }
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (StringId id = 0; profile->data && id < string_pool_count(profile->strings); id++)
        g_hash_table_insert(ids, (void *)profile_text(profile, id), GUINT_TO_POINTER(id));
    for (DataTable table = 0; profile->data && table < DATA_TABLE_COUNT; table++)
        write_data(&writer, &data_layouts[table], profile->data->tables[table], ids);
}

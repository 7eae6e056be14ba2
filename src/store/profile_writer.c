#include "store/profile_writer.h"

#include "base/output.h"
#include "base/text.h"
#include "model/profile/stacks.h"
#include "store/stack_writer.h"

#include <inttypes.h>

typedef enum { NAMES_OBJECT, NAMES_FILE, NAMES_FUNCTION, NAMES_COUNT } NameKind;

/* A line or a call, in the order in which it is written. */
typedef struct {
    uint32_t function;
    uint32_t foreign_file; /* 0 for the function's own file, which comes first */
    uint32_t line;
    uint32_t is_call;
    uint32_t row;
} Record;

typedef struct {
    FILE *stream;
    const Profile *profile;
    uint32_t *ids[NAMES_COUNT]; /* by StringId; 0 until the name has been written */
    uint32_t last_ids[NAMES_COUNT];
    uint32_t *first_lines; /* by function */
    StringId file;
    bool has_whole_line; /* since the file was named */
} Writer;

static void write_name(Writer *writer, const char *key, NameKind kind, StringId name)
{
    uint32_t *id = &writer->ids[kind][name];
    if (*id != 0) {
        fprintf(writer->stream, "%s=(%" PRIu32 ")\n", key, *id);
        return;
    }
    *id = ++writer->last_ids[kind];
    fprintf(writer->stream, "%s=(%" PRIu32 ") %s\n", key, *id,
            name != 0 ? profile_text(writer->profile, name) : "???");
}

/* callgrind_annotate needs each of these, also a 0 at the end. */
static void write_totals(const Writer *writer, const char *start)
{
    profile_write_numbers(writer->stream, start, writer->profile->totals,
                          writer->profile->events.count, writer->profile->events.count);
}

static void write_header(const Writer *writer)
{
    const Profile *profile = writer->profile;
    FILE *stream = writer->stream;
    g_autofree char *command = text_printable(slice_of(profile->command));
    g_autofree char *events = events_join(&profile->events);
    fprintf(stream, "# callgrind format\nversion: 1\ncreator: benchcli-%s\ncmd: %s\npart: 1\n\n",
            PACKAGE_VERSION, command);
    for (CacheLevel level = 0; level < CACHE_COUNT; level++) {
        const Cache *cache = &profile->caches[level];
        if (cache->size > 0)
            fprintf(stream,
                    "desc: %s cache: %" PRId64 " B, %" PRId64 " B, %" PRId64 "-way associative\n",
                    cache_names[level], cache->size, cache->line_size, cache->ways);
    }
    if (*profile->tool)
        fprintf(stream, "desc: Tool: %s\n", profile->tool);
    if (profile->has_recursion_levels)
        fputs("desc: Recursion: levels\n", stream);
    if (*profile->language)
        fprintf(stream, "desc: Functions: %s\n", profile->language);
    if (profile->data)
        fputs("desc: Data: misses\n", stream);
    if (profile->has_unknown_calls)
        fputs("desc: Calls: not counted\n", stream);
    GHashTableIter formulas;
    g_hash_table_iter_init(&formulas, profile->formulas);
    for (void *name, *formula; g_hash_table_iter_next(&formulas, &name, &formula);)
        fprintf(stream, "event: %s = %s\n", (const char *)name, (const char *)formula);
    fprintf(stream, "\npositions: line\nevents: %s\n", events);
    write_totals(writer, "summary: ");
}

static int compare_records(const void *left, const void *right)
{
    const Record *a = left;
    const Record *b = right;
    const uint32_t pairs[][2] = {{a->function, b->function},
                                 {a->foreign_file, b->foreign_file},
                                 {a->line, b->line},
                                 {a->is_call, b->is_call},
                                 {a->row, b->row}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

static void add_records(Writer *writer, const CostMap *map, bool are_calls, GArray *records)
{
    for (uint32_t row = 0; row < cost_map_count(map); row++) {
        CostKey key = map->keys[row];
        LineKey place =
            are_calls ? (LineKey){key.call.caller, key.call.file, key.call.line, 0} : key.line;
        bool is_own = place.file == profile_function(writer->profile, place.function).file;
        Record record = {place.function, is_own ? 0 : place.file + 1, place.line, are_calls, row};
        uint32_t *first = &writer->first_lines[place.function];
        if (is_own && (*first == 0 || place.line < *first))
            *first = place.line;
        if (!costs_are_zero(cost_map_row(map, row), map->width))
            g_array_append_val(records, record);
    }
}

static void write_function(Writer *writer, uint32_t function)
{
    FunctionKey key = profile_function(writer->profile, function);
    fputc('\n', writer->stream);
    write_name(writer, "ob", NAMES_OBJECT, key.object);
    write_name(writer, "fl", NAMES_FILE, key.file);
    write_name(writer, "fn", NAMES_FUNCTION, key.name);
    writer->file = key.file;
    writer->has_whole_line = false;
}

static void write_record(Writer *writer, const Record *record)
{
    const Profile *profile = writer->profile;
    const int64_t *costs =
        cost_map_row(record->is_call ? &profile->calls : &profile->lines, record->row);
    if (record->foreign_file != 0 && record->foreign_file - 1 != writer->file) {
        write_name(writer, "fi", NAMES_FILE, writer->file = record->foreign_file - 1);
        writer->has_whole_line = false;
    }
    if (record->is_call) {
        uint32_t callee = profile->calls.keys[record->row].call.callee;
        /* To other readers, what follows a call that was made 0 times is a cost of the caller. */
        int64_t count = costs[profile->events.count];
        if (count == 0)
            fputs("#uncounted\n", writer->stream);
        write_name(writer, "cob", NAMES_OBJECT, profile_function(profile, callee).object);
        write_name(writer, "cfi", NAMES_FILE, profile_function(profile, callee).file);
        write_name(writer, "cfn", NAMES_FUNCTION, profile_function(profile, callee).name);
        fprintf(writer->stream, "calls=%" PRId64 " %" PRIu32 "\n", MAX(count, 1),
                writer->first_lines[callee]);
    }
    int64_t numbers[EVENT_LIMIT + 1];
    numbers[0] = record->line;
    memcpy(numbers + 1, costs, profile->events.count * sizeof *costs);
    /* callgrind_annotate warns unless some line of the files that it shows has every event. */
    bool is_whole = !record->is_call && !writer->has_whole_line;
    size_t count = profile->events.count + 1;
    profile_write_numbers(writer->stream, "", numbers, count, is_whole ? count : 2);
    writer->has_whole_line |= is_whole;
}

void profile_write(FILE *stream, const Profile *profile)
{
    Writer writer = {.stream = stream, .profile = profile};
    size_t string_count = string_pool_count(profile->strings);
    g_autofree uint32_t *ids = g_new0(uint32_t, NAMES_COUNT * string_count);
    g_autofree uint32_t *first_lines = g_new0(uint32_t, cost_map_count(&profile->functions) + 1);
    for (NameKind kind = 0; kind < NAMES_COUNT; kind++)
        writer.ids[kind] = ids + kind * string_count;
    writer.first_lines = first_lines;

    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(Record));
    add_records(&writer, &profile->lines, false, records);
    add_records(&writer, &profile->calls, true, records);
    g_array_sort(records, compare_records);
    write_header(&writer);
    for (size_t i = 0; i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        if (i == 0 || record->function != record[-1].function)
            write_function(&writer, record->function);
        write_record(&writer, record);
    }
    if (profile_has_stacks(profile))
        stacks_write(stream, profile);
    write_totals(&writer, "\ntotals: ");
}

bool profile_save(const Profile *profile, const char *path, GError **error)
{
    g_autoptr(Output) output = output_open(path, error);
    if (!output)
        return false;
    profile_write(output_stream(output), profile);
    return output_commit(output, error);
}

/*
 * This is the profile reader's hot loop.
 *
 * A block ends in '\n', so no scan needs a bounds check. Each function that takes a cursor returns
 * where reading goes on, or NULL after an error.
 */
#include "parse/callgrind/body.h"

#include "parse/callgrind/cost_run.h"
#include "parse/callgrind/header.h"
#include "parse/callgrind/stacks.h"

#define HOT static inline __attribute__((always_inline))
#define COLD static __attribute__((noinline, cold))

/* So many decimal digits cannot overflow. */
enum { SAFE_DIGITS = 18 };

HOT unsigned digit_at(const char *cursor)
{
    return (unsigned)(unsigned char)*cursor - '0';
}

HOT bool ends_word(char character)
{
    return (unsigned char)character <= ' ';
}

HOT const char *skip_blanks(const char *cursor)
{
    while (is_blank(*cursor))
        cursor++;
    return cursor;
}

HOT const char *end_of_line(const char *cursor)
{
    return rawmemchr(cursor, '\n');
}

HOT bool starts_with(const char *cursor, const char *prefix)
{
    return memcmp(cursor, prefix, strlen(prefix)) == 0;
}

COLD const char *fail(CallgrindReader *reader, const char *problem)
{
    callgrind_fail(reader, "%s; the file is damaged", problem);
    return NULL;
}

HOT const char *read_number(CallgrindReader *reader, const char *word, int64_t *value)
{
    const char *cursor = word;
    uint64_t sum = digit_at(cursor);
    if (G_UNLIKELY(sum > 9))
        return callgrind_read_number(reader, word, value);
    for (unsigned digit; (digit = digit_at(++cursor)) <= 9;)
        sum = sum * 10 + digit;
    if (G_UNLIKELY((*cursor != ' ' && *cursor != '\n') || cursor - word > SAFE_DIGITS))
        return callgrind_read_number(reader, word, value);
    *value = (int64_t)sum;
    return cursor;
}

static const char *read_source_line(CallgrindReader *reader, const char *cursor)
{
    if (*cursor == '*')
        return ends_word(cursor[1]) ? cursor + 1
                                    : callgrind_fail_on_word(reader, cursor, "is not a position");
    bool relative = *cursor == '+' || *cursor == '-';
    int64_t value = 0;
    cursor = read_number(reader, cursor, &value);
    reader->source_line =
        (uint32_t)((relative ? (uint64_t)reader->source_line : 0) + (uint64_t)value);
    return cursor;
}

HOT const char *read_positions(CallgrindReader *reader, const char *cursor, ProfileDetail detail)
{

    for (size_t column = 0;;) {
        if (detail == PROFILE_LINES && column == reader->line_column) {
            if (!(cursor = read_source_line(reader, cursor)))
                return NULL;
        } else {
            while (!ends_word(*++cursor))
                ;
        }
        if (++column == reader->position_count)
            return cursor;
        cursor = skip_blanks(cursor);
        if (G_UNLIKELY(*cursor == '\n'))
            return fail(reader, "the line has too few positions");
    }
}

COLD void grow_names(NameTable *table, size_t id)
{
    size_t size = MAX(2 * id, 1024);
    table->entries = g_renew(NameEntry, table->entries, size);
    memset(table->entries + table->size, 0, (size - table->size) * sizeof *table->entries);
    table->size = size;
}

static const char *define_name(CallgrindReader *reader, const char *cursor, NameEntry *entry)
{
    const char *newline = end_of_line(cursor);
    Slice name = slice_trim(slice_between(cursor, newline));
    if (name.length > 0 || entry->name == 0)
        *entry = (NameEntry){.name = string_pool_add(reader->profile->strings, name)};
    return newline + 1;
}

/* Reads "(ID)", "(ID) NAME" or "NAME". Without an id, the entry is `*spare`. */
HOT const char *read_name(CallgrindReader *reader, const char *start, NameTable *table,
                          NameEntry *spare, NameEntry **entry)
{
    if (G_UNLIKELY(*start != '('))
        start = skip_blanks(start);
    const char *cursor = start + 1;
    size_t id = digit_at(cursor);
    if (G_LIKELY(*start == '(' && id <= 9)) {
        for (unsigned digit; (digit = digit_at(++cursor)) <= 9;)
            id = id * 10 + digit;
        if (G_LIKELY(*cursor == ')')) {
            if (G_UNLIKELY(id >= table->size || cursor - start > SAFE_DIGITS)) {
                if (id > CALLGRIND_ID_LIMIT || cursor - start > SAFE_DIGITS)
                    return callgrind_fail_on_word(reader, start,
                                                  "is above the limit of 10,000,000 for ids");
                if (table == &reader->functions && reader->has_callee &&
                    reader->callee != &reader->uncompressed_callee) {
                    reader->uncompressed_callee = *reader->callee;
                    reader->callee = &reader->uncompressed_callee;
                }
                grow_names(table, id);
            }
            *entry = &table->entries[id];
            __builtin_prefetch(*entry);
            return G_LIKELY(cursor[1] == '\n') ? cursor + 2
                                               : define_name(reader, cursor + 1, *entry);
        }
    }
    *entry = spare;
    spare->name = 0;
    return define_name(reader, start, spare);
}

HOT const char *read_string(CallgrindReader *reader, const char *cursor, NameTable *table,
                            StringId *name)
{
    NameEntry spare = {0};
    NameEntry *entry = &spare;
    cursor = read_name(reader, cursor, table, &spare, &entry);
    *name = entry->name;
    return cursor;
}

HOT uint32_t find_function(CallgrindReader *reader, NameEntry *entry, StringId file,
                           StringId object)
{
    if (G_UNLIKELY(entry->function_plus_one == 0 || entry->file != file ||
                   entry->object != object)) {
        CostKey key = {.function = {entry->name, file, object, 0}};
        entry->file = file;
        entry->object = object;
        entry->function_plus_one = cost_map_insert(&reader->profile->functions, key) + 1;
    }
    return entry->function_plus_one - 1;
}

/* Where the counts of a cost line go. Any of them may be NULL. */
typedef struct {
    int64_t *row;
    int64_t *line_row;
    int64_t *totals;
} Destination;

HOT bool add_count(const CallgrindReader *reader, Destination to, size_t column, int64_t count)
{
    size_t event = reader->event_order[column];
    bool overflows = false;
    if (to.row)
        overflows |= __builtin_add_overflow(to.row[event], count, &to.row[event]);
    if (to.line_row)
        overflows |= __builtin_add_overflow(to.line_row[event], count, &to.line_row[event]);
    if (to.totals)
        overflows |= __builtin_add_overflow(to.totals[column], count, &to.totals[column]);
    return !overflows;
}

HOT const char *read_function(CallgrindReader *reader, const char *cursor)
{
    NameEntry spare = {0};
    NameEntry *entry = &spare;

    cursor = read_name(reader, cursor, &reader->functions, &spare, &entry);
    reader->file = reader->function_file;
    reader->function_plus_one = find_function(reader, entry, reader->file, reader->object) + 1;
    const int64_t *row = cost_map_row(&reader->profile->functions, reader->function_plus_one - 1);
    __builtin_prefetch(row);
    __builtin_prefetch(row + reader->event_count);
    if (G_UNLIKELY(reader->producer == PRODUCER_OLD_XDEBUG))
        g_hash_table_insert(reader->function_by_name, GUINT_TO_POINTER(entry->name),
                            GUINT_TO_POINTER(reader->function_plus_one));
    reader->has_body = true;
    reader->in_command = false;
    return cursor;
}

HOT uint32_t current_function(CallgrindReader *reader)
{
    if (G_UNLIKELY(reader->function_plus_one == 0)) {
        NameEntry nameless = {0};
        reader->function_plus_one =
            find_function(reader, &nameless, reader->function_file, reader->object) + 1;
    }
    return reader->function_plus_one - 1;
}

HOT uint32_t take_callee(CallgrindReader *reader)
{
    StringId file = reader->has_callee_file ? reader->callee_file : reader->file;
    StringId object = reader->has_callee_object ? reader->callee_object : reader->object;
    uint32_t known = 0;
    /* Xdebug 2.0 names no file for a callee, but has always written the callee before. */
    if (G_UNLIKELY(reader->producer == PRODUCER_OLD_XDEBUG && !reader->has_callee_file))
        known = GPOINTER_TO_UINT(
            g_hash_table_lookup(reader->function_by_name, GUINT_TO_POINTER(reader->callee->name)));
    reader->has_callee_file = reader->has_callee_object = false;
    return known ? known - 1 : find_function(reader, reader->callee, file, object);
}

HOT bool find_call(CallgrindReader *reader, ProfileDetail detail, Destination *to)
{
    Profile *profile = reader->profile;
    uint32_t caller = current_function(reader);
    uint32_t callee = take_callee(reader);
    int64_t *calls = &cost_map_row(&profile->functions, callee)[reader->event_count];
    reader->expectation = EXPECT_COST;
    if (G_UNLIKELY(__builtin_add_overflow(*calls, reader->call_count, calls)))
        return callgrind_fail(reader, "a number of calls overflows 64 bits; the file is damaged");
    if (detail == PROFILE_FUNCTIONS)
        return true;
    StringId file = detail == PROFILE_LINES ? reader->file : 0;
    CostKey key = {.call = {caller, callee, file, (uint32_t)reader->source_line}};
    to->row = cost_map_row(&profile->calls, cost_map_insert(&profile->calls, key));
    to->row[reader->event_count] += reader->call_count;
    return true;
}

HOT Destination find_self(CallgrindReader *reader, ProfileDetail detail)
{
    Profile *profile = reader->profile;
    uint32_t function = current_function(reader);
    Destination to = {cost_map_row(&profile->functions, function), NULL, reader->part_totals};
    if (detail == PROFILE_LINES) {
        CostKey key = {.line = {function, reader->file, (uint32_t)reader->source_line, 0}};
        to.line_row = cost_map_row(&profile->lines, cost_map_insert(&profile->lines, key));
    }
    return to;
}

HOT const char *add_counts(CallgrindReader *reader, const char *cursor, Destination to)
{
    size_t event_count = reader->event_count;
    for (size_t column = 0; *cursor != '\n'; column++) {
        if (G_LIKELY(*cursor == ' '))
            cursor++;
        if (G_UNLIKELY(digit_at(cursor) > 9) && *(cursor = skip_blanks(cursor)) == '\n')
            break;
        if (G_UNLIKELY(column == event_count))
            return fail(reader, "the line has more counts than there are events");
        int64_t count = 0;
        if (G_UNLIKELY(!(cursor = read_number(reader, cursor, &count))))
            return NULL;
        if (G_UNLIKELY(!add_count(reader, to, column, count)))
            return fail(reader, "a sum of costs overflows 64 bits");
    }
    return cursor + 1;
}

/* Inlined with a constant `detail`, it loses the branches for the other levels. */
HOT const char *read_cost_line_for(CallgrindReader *reader, const char *cursor,
                                   ProfileDetail detail)
{
    if (G_UNLIKELY(!(cursor = read_positions(reader, cursor, detail))))
        return NULL;
    if (reader->expectation == EXPECT_COST)
        return add_counts(reader, cursor, find_self(reader, detail));
    Destination to = {NULL, NULL, NULL};
    return find_call(reader, detail, &to) ? add_counts(reader, cursor, to) : NULL;
}

/* Returns `cursor` itself if its line must be read alone. */
static const char *read_cost_run(CallgrindReader *reader, const char *cursor)
{
    CostRun run;
    cost_run_read(reader, cursor, &run);
    if (run.line_count == 0)
        return cursor;
    Destination to = find_self(reader, PROFILE_FUNCTIONS);
    reader->line_number += run.line_count - 1;
    for (size_t column = 0; column < reader->event_count; column++)
        if (!add_count(reader, to, column, run.sums[column]))
            return fail(reader, "a sum of costs overflows 64 bits");
    return run.end;
}

/* Likewise. A call's costs are only checked, as a profile of functions alone has no use for them.
 */
static const char *skip_call_cost(CallgrindReader *reader, const char *cursor)
{
    const char *next = cost_line_skip(reader, cursor);
    return next == cursor || find_call(reader, PROFILE_FUNCTIONS, NULL) ? next : NULL;
}

HOT const char *read_cost_line(CallgrindReader *reader, const char *cursor)
{
    ProfileDetail detail = reader->profile->detail;
    const char *next = cursor;
    if (reader->cost_runs && reader->expectation == EXPECT_COST)
        next = read_cost_run(reader, cursor);
    else if (reader->cost_runs && detail == PROFILE_FUNCTIONS)
        next = skip_call_cost(reader, cursor);
    if (next != cursor)
        return next;
    return G_LIKELY(detail == PROFILE_FUNCTIONS)
               ? read_cost_line_for(reader, cursor, PROFILE_FUNCTIONS)
               : read_cost_line_for(reader, cursor, detail);
}

HOT const char *read_calls(CallgrindReader *reader, const char *cursor)
{
    if (G_UNLIKELY(!reader->has_callee))
        return fail(reader, "calls= comes before any cfn=");
    reader->expectation = EXPECT_CALL_COST;
    if (starts_with(cursor, "1 0 0\n")) {
        reader->call_count = 1;
        return cursor + strlen("1 0 0\n");
    }
    if (!(cursor = read_number(reader, skip_blanks(cursor), &reader->call_count)))
        return NULL;
    if (G_UNLIKELY(reader->call_count < 0)) {
        if (reader->call_count != -1 || reader->producer != PRODUCER_OTHER)
            return fail(reader, "the number of calls is negative");
        /* To other readers of a merged profile, a call that was made 0 times is something else. */
        reader->call_count = 1;
        reader->profile->has_unknown_calls = true;
    }
    if (G_UNLIKELY(reader->next_call_is_uncounted))
        reader->call_count = 0;
    reader->next_call_is_uncounted = false;
    /* Xdebug always writes the line above, so this file is not its work, whatever it claims. */
    if (G_UNLIKELY(reader->producer == PRODUCER_XDEBUG) && !starts_with(cursor, " 0 0"))
        reader->producer = PRODUCER_OTHER;
    return end_of_line(cursor) + 1;
}

static const char *read_header(CallgrindReader *reader, const char *cursor)
{
    const char *newline = end_of_line(cursor);
    size_t event_count = reader->event_count;
    if (!callgrind_read_header(reader, slice_between(cursor, newline)))
        return NULL;
    if (reader->event_count != event_count && reader->profile->detail != PROFILE_LINES) {
        cost_run_reader_free(reader->cost_runs);
        reader->cost_runs = cost_run_reader_new(reader->event_count);
    }
    return newline + 1;
}

static const char *read_rare_line(CallgrindReader *reader, const char *cursor)
{
    StringId unused = 0;
    if (*cursor == '#') {
        const char *newline = end_of_line(cursor);
        return callgrind_read_comment(reader, slice_between(cursor + 1, newline)) ? newline + 1
                                                                                  : NULL;
    }
    if (starts_with(cursor, "rec="))
        return end_of_line(cursor) + 1;
    if (starts_with(cursor, "ob="))
        return read_string(reader, cursor + 3, &reader->objects, &reader->object);
    if (starts_with(cursor, "jfi="))
        return read_string(reader, cursor + 4, &reader->files, &unused);
    if (starts_with(cursor, "jfn="))
        return read_string(reader, cursor + 4, &reader->functions, &unused);
    if (starts_with(cursor, "frfn="))
        return read_string(reader, cursor + 5, &reader->functions, &unused);
    if (starts_with(cursor, "rcalls="))
        return read_calls(reader, cursor + 7);
    return read_header(reader, cursor);
}

HOT const char *read_f_line(CallgrindReader *reader, const char *cursor)
{
    if (starts_with(cursor, "fn="))
        return read_function(reader, cursor + 3);
    if (starts_with(cursor, "fl=")) {
        cursor = read_string(reader, cursor + 3, &reader->files, &reader->file);
        reader->function_file = reader->file;
        return cursor;
    }
    if (starts_with(cursor, "fi=") || starts_with(cursor, "fe="))
        return read_string(reader, cursor + 3, &reader->files, &reader->file);
    return read_rare_line(reader, cursor);
}

HOT const char *read_c_line(CallgrindReader *reader, const char *cursor)
{
    if (starts_with(cursor, "cfn=")) {
        reader->has_callee = false;
        cursor = read_name(reader, cursor + 4, &reader->functions, &reader->uncompressed_callee,
                           &reader->callee);
        reader->has_callee = true;
        return cursor;
    }
    if (starts_with(cursor, "calls="))
        return read_calls(reader, cursor + 6);
    if (starts_with(cursor, "cfl=") || starts_with(cursor, "cfi=")) {
        reader->has_callee_file = true;
        return read_string(reader, cursor + 4, &reader->files, &reader->callee_file);
    }
    if (starts_with(cursor, "cob=")) {
        reader->has_callee_object = true;
        return read_string(reader, cursor + 4, &reader->objects, &reader->callee_object);
    }
    return read_header(reader, cursor);
}

HOT const char *read_line(CallgrindReader *reader, const char *cursor)
{
    char first = *cursor;
    if (starts_position(first))
        return read_cost_line(reader, cursor);
    if (G_UNLIKELY(reader->expectation == EXPECT_CALL_COST) && first != '#' &&
        *skip_blanks(cursor) != '\n')
        return fail(reader, "calls= is not followed by its cost line");
    if (first == 'f')
        return read_f_line(reader, cursor);
    if (first == 'c')
        return read_c_line(reader, cursor);
    if (starts_with(cursor, "jump=") || starts_with(cursor, "jcnd="))
        return end_of_line(cursor) + 1;
    return first == '\n' ? cursor + 1 : read_rare_line(reader, cursor);
}

/* A body may start only after events:, and not within the lines of a command. */
static bool is_in_header(const CallgrindReader *reader, const char *cursor)
{
    bool starts_body = starts_with(cursor, "fl=") || starts_with(cursor, "fn=") ||
                       starts_with(cursor, "ob=") || !reader->in_command;
    return reader->event_count == 0 || !starts_body;
}

bool callgrind_read_block(CallgrindReader *reader, Slice block)
{
    const char *cursor = block.start;
    const char *end = block.start + block.length;
    reader->block_end = end;
    cost_run_reader_start_block(reader->cost_runs);
    while (cursor && cursor < end) {
        reader->line_number++;
        if (G_UNLIKELY(reader->in_command || reader->event_count == 0) &&
            is_in_header(reader, cursor))
            cursor = read_header(reader, cursor);
        else
            cursor = read_line(reader, cursor);
    }
    return cursor != NULL;
}

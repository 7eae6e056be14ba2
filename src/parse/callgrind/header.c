#include "parse/callgrind/header.h"

#include "base/regex.h"
#include "base/secrets.h"
#include "base/text.h"

static char **split_words(Slice text)
{
    g_autofree char *copy = slice_copy(text);
    char **words = g_strsplit_set(copy, " \t", -1);
    char **kept = words;
    for (char **word = words; *word; word++) {
        if (**word)
            *kept++ = *word;
        else
            g_free(*word);
    }
    *kept = NULL;
    return words;
}

static bool end_part(CallgrindReader *reader)
{
    Profile *profile = reader->profile;
    for (size_t i = 0; i < reader->event_count; i++) {
        int64_t *total = &profile->totals[reader->event_order[i]];
        if (__builtin_add_overflow(*total, reader->part_totals[i], total) || *total == NO_NUMBER)
            return callgrind_fail(reader, "the total overflows 64 bits; the file is damaged");
        reader->part_totals[i] = 0;
    }
    return true;
}

static bool check_closed(CallgrindReader *reader)
{
    if (!reader->needs_closing || reader->producer == PRODUCER_OTHER ||
        reader->producer == PRODUCER_OLD_XDEBUG)
        return true;
    if (callgrind_accepts_cut(reader)) {
        reader->profile->is_cut_short = true;
        return true;
    }
    return callgrind_fail(reader,
                          "the profile is cut off before its %s line; was the disk full, the "
                          "program killed, or is it still running?",
                          reader->producer == PRODUCER_CALLGRIND ? "totals:" : "summary:");
}

static bool match_events(CallgrindReader *reader, const Events *events)
{
    const Events *known = &reader->profile->events;
    bool same = known->count == events->count;
    for (size_t i = 0; same && i < events->count; i++) {
        reader->event_order[i] = (uint8_t)events_find(known, slice_of(events->names[i]));
        same = reader->event_order[i] < known->count;
    }
    if (same)
        return true;
    g_autofree char *these = events_join(events);
    g_autofree char *those = events_join(known);
    return callgrind_fail(reader,
                          "events \"%s\" do not add up with the earlier \"%s\"; read "
                          "the profiles one at a time",
                          these, those);
}

static bool read_events(CallgrindReader *reader, Slice value)
{
    g_auto(GStrv) names = split_words(value);
    Events events = {0};
    for (char **name = names; *name; name++) {
        if (events.count == EVENT_LIMIT)
            return callgrind_fail(reader, "more than the limit of %d events", EVENT_LIMIT);
        if (events_find(&events, slice_of(*name)) < events.count)
            return callgrind_fail(reader, "event %.40s is named twice", *name);
        events.names[events.count++] = *name;
    }
    if (events.count == 0)
        return callgrind_fail(reader, "the events: line names no event");
    if ((reader->has_body && !check_closed(reader)) || !end_part(reader))
        return false;
    if (cost_map_count(&reader->profile->functions) == 0)
        profile_set_events(reader->profile, &events);
    /* Without cache simulation, newer cachegrinds write no desc: lines. */
    if (reader->starts_with_command && reader->producer == PRODUCER_OTHER &&
        slice_equals(value, "Ir"))
        reader->producer = PRODUCER_CACHEGRIND;
    reader->event_count = events.count;
    reader->needs_closing = true;
    reader->in_command = reader->has_body = false;
    return match_events(reader, &events);
}

static bool read_positions(CallgrindReader *reader, Slice value)
{
    g_auto(GStrv) kinds = split_words(value);
    reader->position_count = g_strv_length(kinds);
    if (reader->position_count < 1 || reader->position_count > POSITION_LIMIT)
        return callgrind_fail(reader, "positions: needs one to three of instr, bb and line");
    reader->line_column = POSITION_LIMIT;
    for (size_t i = 0; kinds[i]; i++)
        if (strcmp(kinds[i], "line") == 0)
            reader->line_column = i;
    return true;
}

/* Reads the counts up to the end of the line. */
static bool read_counts(CallgrindReader *reader, const char *cursor, int64_t *counts)
{
    for (size_t i = 0; *(cursor += strspn(cursor, " \t\r")) != '\n'; i++) {
        if (i == reader->event_count)
            return callgrind_fail(
                reader, "the line has more counts than there are events; the file is damaged");
        cursor = callgrind_read_number(reader, cursor, &counts[i]);
        if (!cursor)
            return false;
    }
    return true;
}

static bool check_sum(CallgrindReader *reader, Slice value)
{
    int64_t stated[EVENT_LIMIT] = {0};
    if (!read_counts(reader, value.start, stated))
        return false;
    for (size_t i = 0; i < reader->event_count; i++)
        if (stated[i] != reader->part_totals[i])
            return callgrind_fail(
                reader, "the file says %s is %s, but its costs add up to %s; it is damaged",
                reader->profile->events.names[reader->event_order[i]],
                number_grouped(stated[i]).text, number_grouped(reader->part_totals[i]).text);
    reader->needs_closing = false;
    return end_part(reader);
}

static bool read_summary(CallgrindReader *reader, Slice value)
{
    if (reader->in_command)
        return true;
    if (reader->producer == PRODUCER_XDEBUG)
        reader->needs_closing = false;
    return reader->producer != PRODUCER_CACHEGRIND || check_sum(reader, value);
}

/* A sampling profiler's totals also hold the samples for which it knew no line. */
static bool add_costs_without_line(CallgrindReader *reader, Slice value)
{
    static FixedRegex whole_numbers = {.pattern = "^\\d{1,18}(?: +\\d{1,18})*+\\z"};
    Profile *profile = reader->profile;
    int64_t rest[EVENT_LIMIT] = {0};
    bool has_rest = false;
    if (!regex_matches(&whole_numbers, value, NULL))
        return true;
    for (size_t i = 0; i < reader->event_count; i++, value = slice_trim(value)) {
        int64_t stated = number_take_word(&value);
        if (reader->part_totals[i] < 0 || stated <= reader->part_totals[i])
            continue;
        rest[reader->event_order[i]] = stated - reader->part_totals[i];
        reader->part_totals[i] = stated;
        has_rest = true;
    }
    if (!has_rest)
        return end_part(reader);
    CostKey key = {.function = {.name = string_pool_add(profile->strings, slice_of("(no line)"))}};
    uint32_t function = cost_map_insert(&profile->functions, key);
    bool fits =
        costs_add(cost_map_row(&profile->functions, function), rest, reader->event_count, 1);
    if (profile->detail == PROFILE_LINES) {
        uint32_t line = cost_map_insert(&profile->lines, (CostKey){.line = {.function = function}});
        fits &= costs_add(cost_map_row(&profile->lines, line), rest, reader->event_count, 1);
    }
    if (!fits)
        return callgrind_fail(reader, "a sum of costs overflows 64 bits; the file is damaged");
    return end_part(reader);
}

static bool read_totals(CallgrindReader *reader, Slice value)
{
    if (reader->in_command)
        return true;
    if (reader->producer == PRODUCER_CALLGRIND)
        return check_sum(reader, value);
    if (reader->producer == PRODUCER_OTHER && reader->has_body)
        return add_costs_without_line(reader, value);
    return true;
}

static void set_once(char **target, Slice value)
{
    if (**target == '\0')
        text_replace(target, slice_copy(value));
}

static bool read_creator(CallgrindReader *reader, Slice value)
{
    if (slice_starts_with(value, "callgrind-")) {
        set_once(&reader->profile->tool, value);
        reader->profile->has_recursion_levels = true;
        reader->producer = PRODUCER_CALLGRIND;
    } else if (slice_starts_with(value, "benchcli-")) {
        reader->producer = PRODUCER_CALLGRIND;
    } else {
        reader->producer = slice_starts_with(value, "xdebug") ? PRODUCER_XDEBUG : PRODUCER_OTHER;
    }
    return true;
}

static bool read_command(CallgrindReader *reader, Slice value)
{
    g_autofree char *command = slice_copy(value);
    g_autofree char *masked = secrets_mask(command);
    set_once(&reader->profile->command, slice_of(masked));
    reader->starts_with_command |= reader->is_blank_so_far;
    reader->in_command = true;
    return true;
}

static bool read_part(CallgrindReader *reader, Slice value G_GNUC_UNUSED)
{
    if (reader->producer != PRODUCER_CALLGRIND)
        return true;
    bool closed = !reader->has_body || check_closed(reader);
    reader->needs_closing = true;
    reader->has_body = false;
    return closed;
}

static void read_cache(CallgrindReader *reader, Slice value)
{
    static FixedRegex geometry = {
        .pattern = "^(?:(I1)|(D1)|LL|L2) cache: +(\\d+) B, (\\d+) B, (?:(\\d+)-way|direct)"};
    RegexMatch match;
    if (!regex_matches(&geometry, value, &match))
        return;
    CacheLevel level = match.groups[1].start   ? CACHE_I1
                       : match.groups[2].start ? CACHE_D1
                                               : CACHE_LL;
    Cache cache = {.ways = 1};
    if (number_parse(match.groups[3], &cache.size) &&
        number_parse(match.groups[4], &cache.line_size) &&
        (!match.groups[5].start || number_parse(match.groups[5], &cache.ways)))
        reader->profile->caches[level] = cache;
}

static bool read_description(CallgrindReader *reader, Slice value)
{
    if (reader->is_blank_so_far && slice_starts_with(value, "I1 cache"))
        reader->producer = PRODUCER_CACHEGRIND;
    if (slice_take_prefix(&value, "Tool: "))
        set_once(&reader->profile->tool, value);
    else if (slice_equals(value, "Data: misses"))
        reader->profile->wants_stacks |= reader->profile->wants_data;
    else if (slice_equals(value, "Recursion: levels"))
        reader->profile->has_recursion_levels = true;
    else if (slice_take_prefix(&value, "Functions: "))
        set_once(&reader->profile->language, value);
    else if (slice_equals(value, "Calls: not counted"))
        reader->profile->has_unknown_calls = true;
    else
        read_cache(reader, value);
    return true;
}

/* "event: NAME = FORMULA : LONG NAME", where only the name is sure to be there. */
static bool read_event_definition(CallgrindReader *reader, Slice value)
{
    Slice formula = slice_take_until(&value, ':');
    Slice name = slice_trim(slice_take_until(&formula, '='));
    if (formula.length > 0)
        g_hash_table_insert(reader->profile->formulas, slice_copy(name),
                            slice_copy(slice_trim(formula)));
    return true;
}

static const struct {
    const char *key;
    bool (*read)(CallgrindReader *reader, Slice value);
} header_lines[] = {
    {"events:", read_events}, {"positions:", read_positions}, {"summary:", read_summary},
    {"totals:", read_totals}, {"creator:", read_creator},     {"cmd:", read_command},
    {"part:", read_part},     {"desc:", read_description},    {"event:", read_event_definition},
};

static bool read_other_line(CallgrindReader *reader, Slice line)
{
    static FixedRegex unknown_key = {.pattern = "^[A-Za-z]\\w*:"};
    if (slice_starts_with(line, "==== NEW PROFILING FILE")) {
        bool closed = check_closed(reader);
        reader->producer = PRODUCER_OLD_XDEBUG;
        reader->has_body = false;
        return closed;
    }
    if (reader->in_command || regex_matches(&unknown_key, line, NULL))
        return true;
    g_autofree char *excerpt = text_excerpt(line);
    if (reader->event_count == 0)
        return callgrind_fail(reader,
                              "\"%s\" comes before any events: line; is this a cachegrind, "
                              "callgrind or Xdebug profile?",
                              excerpt);
    return callgrind_fail(reader, "\"%s\" is not a line of a profile; the file is damaged",
                          excerpt);
}

bool callgrind_read_header(CallgrindReader *reader, Slice line)
{
    line = slice_trim(line);
    if (line.length == 0 || line.start[0] == '#')
        return true;
    size_t i = 0;
    while (i < G_N_ELEMENTS(header_lines) && !slice_take_prefix(&line, header_lines[i].key))
        i++;
    bool understood = i < G_N_ELEMENTS(header_lines)
                          ? header_lines[i].read(reader, slice_trim(line))
                          : read_other_line(reader, line);
    reader->is_blank_so_far = false;
    return understood;
}

bool callgrind_finish(CallgrindReader *reader)
{
    reader->line_number = MAX(reader->line_number, 1);
    if (reader->event_count == 0)
        return callgrind_fail(reader, "no events: line; the file is empty, cut off or no profile");
    if (reader->expectation == EXPECT_CALL_COST && !callgrind_accepts_cut(reader))
        return callgrind_fail(reader, "calls= has no cost line; the file is cut off");
    if (reader->producer == PRODUCER_CACHEGRIND)
        set_once(&reader->profile->tool, slice_of("cachegrind"));
    return check_closed(reader) && end_part(reader);
}

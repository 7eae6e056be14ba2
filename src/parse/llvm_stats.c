#include "parse/llvm_stats.h"

#include "base/regex.h"
#include "model/rows/counters.h"

#include <jansson.h>

enum { JSON_SIZE_LIMIT = 64 << 20 };

static bool give_row(const Input *input, Counters *counters, ResultSink *sink, void *context,
                     GError **error)
{
    g_autofree char *name = g_path_get_basename(input_name(input));
    g_autofree char *packed = counters_pack(counters);
    Result row = result_blank();
    row.benchmark = name;
    row.tool = TOOL_LLVM_STATS;
    row.counters = packed;
    return sink(&row, context, error);
}

bool llvm_text_recognises(Slice start)
{
    return slice_contains(start, "... Statistics Collected ...");
}

static bool read_statistic(Slice line, Counters *counters, GError **error)
{
    static FixedRegex statistic = {.pattern = "^\\s*(\\d+) (\\S+) +- (.*\\S)"};
    RegexMatch match;
    int64_t value = 0;
    if (!regex_matches(&statistic, line, &match))
        return error_set(error, "this is not VALUE GROUP - DESCRIPTION; is the file cut off?");
    g_autofree char *name =
        g_strdup_printf("%.*s - %.*s", (int)match.groups[2].length, match.groups[2].start,
                        (int)match.groups[3].length, match.groups[3].start);
    if (!number_parse(match.groups[1], &value) || !counters_add(counters, name, value))
        return error_set(error, "the value overflows 64 bits");
    return true;
}

bool llvm_text_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(Counters) counters = counters_new();
    enum { OUTSIDE, IN_BANNER, IN_TABLE } place = OUTSIDE;
    for (Slice line; input_next_line(input, &line);) {
        line = slice_trim(line);
        if (llvm_text_recognises(line)) {
            place = IN_BANNER;
        } else if (place != OUTSIDE && line.length > 0 && g_ascii_isdigit(line.start[0])) {
            place = IN_TABLE;
            if (!read_statistic(line, counters, error))
                return input_blame_line(input, error);
        } else if (place == IN_TABLE && line.length > 0) {
            place = OUTSIDE;
        }
    }
    return input_check(input, input_line_number(input), error) &&
           give_row(input, counters, sink, context, error);
}

bool llvm_json_recognises(Slice start)
{
    static FixedRegex first_member = {.pattern =
                                          "^\\s*+\\{\\s*+(?:\\}|\"[^\"]*+\"\\s*+:\\s*+-?\\d)"};
    return regex_matches(&first_member, start, NULL);
}

static bool take_mark(Slice *text, const char *mark)
{
    *text = slice_trim(*text);
    return slice_take_prefix(text, mark);
}

static json_t *take_value(Slice *text)
{
    json_error_t outcome;
    json_t *value =
        json_loadb(text->start, text->length, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &outcome);
    if (value)
        *text = slice_skip(*text, (size_t)outcome.position);
    return value;
}

/* Member by member, since LLVM may repeat a name, and Jansson would keep only the last. */
static bool take_object(Slice *text, Counters *counters)
{
    if (!take_mark(text, "{"))
        return false;
    for (bool first = true; !take_mark(text, "}"); first = false) {
        json_auto_t *name = first || take_mark(text, ",") ? take_value(text) : NULL;
        json_auto_t *value = json_is_string(name) && take_mark(text, ":") ? take_value(text) : NULL;
        if (!json_is_number(value) || json_string_length(name) == 0 ||
            (json_is_integer(value) &&
             !counters_add(counters, json_string_value(name), json_integer_value(value))))
            return false;
    }
    return true;
}

bool llvm_json_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(GString) whole = input_read_all(input, JSON_SIZE_LIMIT, error);
    if (!whole)
        return false;
    g_autoptr(Counters) counters = counters_new();
    for (Slice text = {whole->str, whole->len}; slice_trim(text).length > 0;) {
        if (take_object(&text, counters))
            continue;
        return error_set_at(error, input_name(input),
                            1 + slice_count(slice_between(whole->str, text.start), '\n'),
                            "this is not a flat JSON object of numbers; is the file cut off?");
    }
    return give_row(input, counters, sink, context, error);
}

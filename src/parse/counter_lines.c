#include "parse/counter_lines.h"

#include "base/regex.h"
#include "model/rows/counters.h"

static bool read_line(Slice line, Counters *counters, GError **error)
{
    static FixedRegex pair = {
        .pattern = "^([^\\x00-\\x20=:][^\\x00-\\x1f=]*?)(?:\\h*+[=:]|\\h)\\h*+([-+]?\\d++)\\z"};
    RegexMatch match;
    int64_t value = 0;
    if (line.length == 0 || line.start[0] == '#')
        return true;
    if (!regex_matches(&pair, line, &match))
        return error_set(error, "this is not NAME=N with a whole number, nor is the file LLVM's "
                                "statistics or a flat JSON object");
    g_autofree char *name = slice_copy(match.groups[1]);
    if (!number_parse(match.groups[2], &value) || !counters_add(counters, name, value))
        return error_set(error, "the value overflows 64 bits");
    return true;
}

bool counter_lines_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(Counters) counters = counters_new();
    for (Slice line; input_next_line(input, &line);)
        if (!read_line(slice_trim(line), counters, error))
            return input_blame_line(input, error);
    g_autofree char *packed = counters_pack(counters);
    Result row = result_blank();
    row.counters = packed;
    return input_check(input, input_line_number(input), error) && sink(&row, context, error);
}

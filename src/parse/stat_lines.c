#include "parse/stat_lines.h"

#include "base/regex.h"
#include "base/text.h"
#include "model/counters.h"

bool stat_lines_recognise(Slice start)
{
    static FixedRegex line = {.pattern = "(?m) - (?:[\\w -]++: -?\\d++, )*type: \\w++(?:,|\\s*$)"};
    return regex_matches(&line, start, NULL);
}

static bool read_pairs(Slice pairs, Counters *counters, char **type, GError **error)
{
    while (pairs.length > 0) {
        Slice value = slice_take_until(&pairs, ',');
        g_autofree char *pair = text_excerpt(slice_trim(value));
        g_autofree char *key = slice_copy(slice_trim(slice_take_until(&value, ':')));
        int64_t number = 0;
        if (strcmp(key, "type") == 0)
            text_replace(type, slice_copy(slice_trim(value)));
        else if (!*key || !number_parse(slice_trim(value), &number) ||
                 !counters_add(counters, key, number))
            return error_set(error, "\"%s\" is not NAME: WHOLE-NUMBER; is the file cut off?", pair);
    }
    return true;
}

static bool read_line(Slice line, GTree *shaders, GError **error)
{
    static FixedRegex parts = {.pattern = "^(?!Thread )(.*) - ((?:.*, *)?type:.*)"};
    RegexMatch match;
    if (!regex_matches(&parts, slice_trim(line), &match))
        return true;
    g_autoptr(Counters) counters = counters_new();
    g_autofree char *type = NULL;
    if (!read_pairs(match.groups[2], counters, &type, error))
        return false;
    g_autofree char *name =
        g_strdup_printf("%.*s (type %s)", (int)match.groups[1].length, match.groups[1].start, type);
    const char *earlier = g_tree_lookup(shaders, name);
    if (earlier && !counters_unpack(earlier, counters))
        return error_set(error, "a sum overflows 64 bits");
    g_tree_insert(shaders, g_steal_pointer(&name), counters_pack(counters));
    return true;
}

bool stat_lines_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(GTree) shaders = name_tree_new();
    for (Slice line; input_next_line(input, &line);)
        if (!read_line(line, shaders, error))
            return input_blame_line(input, error);
    if (!input_check(input, input_line_number(input), error))
        return false;
    Result row = result_blank();
    row.tool = TOOL_SHADER_DB;
    for (GTreeNode *node = g_tree_node_first(shaders); node; node = g_tree_node_next(node)) {
        row.benchmark = g_tree_node_key(node);
        row.counters = g_tree_node_value(node);
        if (!sink(&row, context, error))
            return false;
    }
    return true;
}

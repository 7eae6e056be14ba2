#include "parse/stat_lines.h"

#include "base/regex.h"
#include "base/text.h"
#include "model/rows/counters.h"

#include <math.h>

#define NUMBER "-?\\d++(?:\\.\\d++)?"

bool stat_lines_recognise(Slice start)
{
    static FixedRegex line = {
        .pattern = "(?m) - (?:(?:[\\w -]++: " NUMBER
                   ", )*type: \\w++(?:,|\\s*$)|Shader Stats: |[\\w :-]+? shader: \\d)"};
    return regex_matches(&line, start, NULL);
}

static bool add_value(Counters *counters, Slice name, Slice value)
{
    static FixedRegex fraction = {.pattern = "^-?\\d{1,12}\\.\\d++\\z"};
    g_autofree char *key = slice_copy(slice_trim(name));
    g_autofree char *text = slice_copy(slice_trim(value));
    int64_t number = 0;
    if (regex_matches(&fraction, slice_of(text), NULL)) {
        g_autofree char *scaled_key = g_strconcat(key, COUNTER_THOUSANDTHS, NULL);
        return *key &&
               counters_add(counters, scaled_key, llround(1000 * g_ascii_strtod(text, NULL)));
    }
    return *key && number_parse(slice_of(text), &number) && counters_add(counters, key, number);
}

static bool reject(Slice item, const char *form, GError **error)
{
    g_autofree char *excerpt = text_excerpt(slice_trim(item));
    return error_set(error, "\"%s\" is not %s; is the file cut off?", excerpt, form);
}

static bool read_typed_pairs(Slice pairs, Counters *counters, char **stage, GError **error)
{
    while (pairs.length > 0) {
        Slice pair = slice_take_until(&pairs, ',');
        Slice value = pair;
        Slice name = slice_trim(slice_take_until(&value, ':'));
        value = slice_trim(value);
        if (slice_equals(name, "type"))
            text_replace(stage, g_strdup_printf("type %.*s", (int)value.length, value.start));
        else if (!add_value(counters, name, value))
            return reject(pair, "NAME: NUMBER", error);
    }
    return true;
}

/* Newer versions of radeonsi put commas between some pairs, and end with "(PS, W64)". */
static bool read_radeonsi_pairs(Slice pairs, Counters *counters, char **stage, GError **error)
{
    static FixedRegex next = {.pattern = "^[ ,]*+(?:([A-Za-z][\\w ]*+): *+(" NUMBER
                                         ")(?![^ ,])|\\((\\w++)[^)]*+\\))[ ,]*+"};
    for (RegexMatch match; pairs.length > 0; pairs = slice_skip(pairs, match.groups[0].length)) {
        if (!regex_matches(&next, pairs, &match))
            return reject(pairs, "NAME: NUMBER", error);
        if (match.groups[3].start)
            text_replace(stage, slice_copy(match.groups[3]));
        else if (!add_value(counters, match.groups[1], match.groups[2]))
            return reject(pairs, "NAME: NUMBER", error);
    }
    return true;
}

/* Items that do not start with a number are remarks, such as "scheduled with mode top-down". */
static bool read_items(Slice items, Counters *counters, GError **error)
{
    while (items.length > 0) {
        Slice item = slice_trim(slice_take_until(&items, ','));
        if (item.length == 0 || !g_ascii_isdigit(item.start[0]))
            continue;
        Slice names = item;
        Slice values = slice_take_until(&names, ' ');
        names.length -= names.length > 0 && names.start[names.length - 1] == '.';
        bool is_joint = memchr(values.start, ':', values.length);
        while (values.length > 0)
            if (!add_value(counters, is_joint ? slice_take_until(&names, ':') : names,
                           slice_take_until(&values, ':')))
                return reject(item, "NUMBER NAME", error);
    }
    return true;
}

/* `*fewest` is the lowest number of statistics on a line so far. */
static bool read_line(Slice line, bool lacks_line_end, int *fewest, GTree *shaders, GError **error)
{
    static FixedRegex parts = {.pattern = "^(?!Thread )(.*) - (?:([\\w :-]+?) shader: "
                                          "(\\d.*)|Shader Stats: (.*)|((?:.*, *)?type:.*))"};
    RegexMatch match;
    if (!regex_matches(&parts, slice_trim(line), &match))
        return true;
    g_autoptr(Counters) counters = counters_new();
    g_autofree char *stage = match.groups[2].start ? slice_copy(match.groups[2]) : NULL;
    bool is_read = match.groups[3].start ? read_items(match.groups[3], counters, error)
                   : match.groups[4].start
                       ? read_radeonsi_pairs(match.groups[4], counters, &stage, error)
                       : read_typed_pairs(match.groups[5], counters, &stage, error);
    if (!is_read)
        return false;
    if (lacks_line_end && *fewest != INT_MAX && g_tree_nnodes(counters) < *fewest &&
        !match.groups[5].start)
        return error_set(error, "the last line has fewer statistics than any other, and no line "
                                "end; is the file cut off?");
    *fewest = MIN(*fewest, g_tree_nnodes(counters));
    g_autofree char *name = slice_copy(match.groups[1]);
    if (stage)
        text_replace(&name, g_strdup_printf("%s (%s)", name, stage));
    const char *earlier = g_tree_lookup(shaders, name);
    if (earlier && !counters_unpack(earlier, counters))
        return error_set(error, "a sum overflows 64 bits");
    g_tree_insert(shaders, g_steal_pointer(&name), counters_pack(counters));
    return true;
}

bool stat_lines_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(GTree) shaders = name_tree_new();
    int fewest = INT_MAX;
    for (Slice line; input_next_line(input, &line);)
        if (!read_line(line, input_is_at_partial_line(input), &fewest, shaders, error))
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

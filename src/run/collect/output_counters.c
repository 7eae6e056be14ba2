#include "run/collect/output_counters.h"

#include "base/line_buffer.h"
#include "base/text.h"

typedef struct {
    char *name;
    Regex *regex;
} Pattern;

struct OutputCounters {
    const GPtrArray *patterns;
    RunData *data;
    LineBuffer lines[2];
};

static void pattern_free(void *data)
{
    Pattern *pattern = data;
    g_free(pattern->name);
    regex_free(pattern->regex);
    g_free(pattern);
}

GPtrArray *counter_patterns_new(const Settings *settings, GError **error)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(pattern_free);
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_counter, &position));) {
        Slice rest = slice_of(setting->value);
        Pattern *pattern = g_new0(Pattern, 1);
        g_ptr_array_add(patterns, pattern);
        pattern->name = slice_copy(slice_trim(slice_take_until(&rest, '=')));
        if (!*pattern->name || !text_is_printable(pattern->name) || rest.length == 0)
            setting_reject(setting, error, "is not NAME=REGEX, such as 'nodes=(\\d+) nodes'");
        else if (!(pattern->regex = regex_new(rest.start, error)))
            setting_blame(setting, error);
        if (!pattern->regex)
            return NULL;
    }
    return g_steal_pointer(&patterns);
}

static Slice find_value(const RegexMatch *match)
{
    for (size_t i = 1; i < REGEX_GROUP_LIMIT; i++)
        if (match->groups[i].start)
            return match->groups[i];
    return match->groups[0];
}

static bool add_match(RunData *data, const char *name, Slice text)
{
    static FixedRegex whole_number = {.pattern = "^[-+]?(?:\\d+|\\d{1,3}(?:,\\d{3})+)\\z"};
    int64_t value = 0;
    text = slice_trim(text);
    if (regex_matches(&whole_number, text, NULL) && number_parse_grouped(text, &value))
        return run_data_count(data, name, value);
    g_autofree char *excerpt = text_excerpt(text);
    run_data_fail(data,
                  "counter \"%s\" matched \"%s\", which is not a whole number; put the "
                  "digits in the pattern's first group",
                  name, excerpt);
    return false;
}

static void search_line(RunData *data, const Pattern *pattern, Slice line)
{
    RegexMatch match;
    RegexOutcome outcome = REGEX_NOT_FOUND;
    for (size_t offset = 0;
         offset < line.length &&
         (outcome = regex_search(pattern->regex, line, offset, &match)) == REGEX_FOUND &&
         add_match(data, pattern->name, find_value(&match));)
        offset =
            MAX(offset + 1, (size_t)(match.groups[0].start - line.start) + match.groups[0].length);
    if (outcome == REGEX_GAVE_UP)
        run_data_fail(data, "the pattern of counter \"%s\" takes too long; simplify it",
                      pattern->name);
}

static void read_line(Slice line, void *context)
{
    const OutputCounters *counters = context;
    if (line.length == LINE_BUFFER_LIMIT)
        run_data_fail(counters->data,
                      "it printed a line over the limit of 1 MiB, in which counters are not "
                      "looked for; print it in pieces");
    if (line.length > 0 && line.start[line.length - 1] == '\r')
        line.length--;
    for (size_t i = 0; i < counters->patterns->len && !counters->data->error; i++)
        search_line(counters->data, counters->patterns->pdata[i], line);
}

OutputCounters *output_counters_new(const GPtrArray *patterns, RunData *data)
{
    OutputCounters *counters = g_new(OutputCounters, 1);
    *counters = (OutputCounters){
        patterns,
        data,
        {line_buffer_make(read_line, counters), line_buffer_make(read_line, counters)}};
    return counters;
}

void output_counters_free(OutputCounters *counters)
{
    if (!counters)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(counters->lines); i++)
        line_buffer_clear(&counters->lines[i]);
    g_free(counters);
}

void output_counters_feed(OutputCounters *counters, Stream stream, Slice bytes)
{
    if (counters->patterns->len > 0)
        line_buffer_feed(&counters->lines[stream], bytes);
}

void output_counters_finish(OutputCounters *counters)
{
    for (size_t i = 0; i < G_N_ELEMENTS(counters->lines); i++)
        line_buffer_flush(&counters->lines[i]);
    for (size_t i = 0; i < counters->patterns->len; i++) {
        const Pattern *pattern = counters->patterns->pdata[i];
        if (!g_tree_lookup(counters->data->counters, pattern->name))
            run_data_warn(counters->data,
                          "counter \"%s\" is left out, as no line of output matches \"%s\"",
                          pattern->name, regex_pattern(pattern->regex));
    }
}

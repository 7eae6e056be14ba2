#include "store/suite/parameters.h"

#include "base/regex.h"

#include <csv.h>

enum { FILLED_SIZE_LIMIT = 64 << 10 };

static void parameter_free(void *data)
{
    Parameter *parameter = data;
    g_free(parameter->name);
    g_ptr_array_unref(parameter->values);
    g_free(parameter);
}

static Parameter *find_parameter(const GPtrArray *parameters, Slice name)
{
    for (size_t i = parameters->len; i-- > 0;)
        if (slice_equals(name, ((Parameter *)parameters->pdata[i])->name))
            return parameters->pdata[i];
    return NULL;
}

static void add_value(void *text, size_t length, void *values)
{
    /* Only an empty value that is not quoted comes as NULL, as after a last comma. */
    if (text)
        g_ptr_array_add(values, g_strndup(text, length));
}

static bool split_values(Slice list, GPtrArray *values)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
    if (slice_starts_with(slice_trim(list), "'"))
        csv_set_quote(&parser, '\'');
    bool is_whole =
        csv_parse(&parser, list.start, list.length, add_value, NULL, values) == list.length &&
        csv_fini(&parser, add_value, NULL, values) == 0;
    csv_free(&parser);
    return is_whole && values->len > 0;
}

static bool add_parameter(GPtrArray *parameters, const Setting *setting, GError **error)
{
    static FixedRegex form = {.pattern = "^([A-Za-z_][\\w-]*+)\\s*+=(.*)"};
    RegexMatch parts;
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    static FixedRegex doubtful = {
        .pattern = "^[^=]*+=(?:\\s*+[\\[({]|[^\"']*?\\d,0\\d\\d\\b|\\s*+[^'\\s].*,\\s*+')"};
    if (regex_matches(&doubtful, slice_of(setting->value), NULL))
        return setting_reject(setting, error,
                              "is ambiguous; leave out brackets and commas in numbers, or put each "
                              "value in double quotes");
    if (!regex_matches(&form, slice_of(setting->value), &parts) ||
        !split_values(parts.groups[2], values))
        return setting_reject(setting, error,
                              "is not a name and its values, as in: parameter size = 10, 100");
    Parameter *parameter = g_new(Parameter, 1);
    *parameter =
        (Parameter){slice_copy(parts.groups[1]), g_steal_pointer(&values), setting, 0, false};
    g_ptr_array_add(parameters, parameter);
    return true;
}

GPtrArray *parameters_new(const Settings *settings, GError **error)
{
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(parameter_free);
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_parameter, &position));)
        if (!add_parameter(parameters, setting, error))
            return NULL;
    return g_steal_pointer(&parameters);
}

char *parameters_fill(GPtrArray *parameters, const char *text, GError **error)
{
    /* The shell's ${HOME} and a pattern's \p{L} are left alone. */
    static FixedRegex place = {
        .pattern = "\\{(\\{[A-Za-z_][\\w-]*+\\})\\}|(?<!\\$|\\\\[pPkgx])\\{([A-Za-z_][\\w-]*+)\\}"};
    g_autoptr(GString) filled = g_string_new("");
    Slice rest = slice_of(text);
    for (RegexMatch match; regex_matches(&place, rest, &match);) {
        Slice value = match.groups[1];
        Slice name = match.groups[2];
        if (name.start) {
            Parameter *parameter = find_parameter(parameters, name);
            if (!parameter) {
                g_autofree char *typed = slice_copy(match.groups[0]);
                error_set(error, "%s is no parameter; declare it, or write {%s} for that very text",
                          typed, typed);
                return NULL;
            }
            parameter->is_used = true;
            value = slice_of(parameter->values->pdata[parameter->current]);
        }
        if (filled->len > FILLED_SIZE_LIMIT) {
            error_set(error, "with its parameters put in, this passes the limit of %d KiB",
                      FILLED_SIZE_LIMIT >> 10);
            return NULL;
        }
        size_t skipped = (size_t)(match.groups[0].start - rest.start);
        g_string_append_len(filled, rest.start, (gssize)skipped);
        g_string_append_len(filled, value.start, (gssize)value.length);
        rest = slice_skip(rest, skipped + match.groups[0].length);
    }
    return g_strconcat(filled->str, rest.start, NULL);
}

bool parameters_advance(GPtrArray *parameters)
{
    for (size_t i = parameters->len; i-- > 0;) {
        Parameter *parameter = parameters->pdata[i];
        if (parameter->is_used && ++parameter->current < parameter->values->len)
            return true;
        parameter->current = 0;
    }
    return false;
}

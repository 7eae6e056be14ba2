#include "store/suite/syntax.h"

#include "base/regex.h"
#include "base/text.h"

enum { LINE_LIMIT = 100000, LINE_SIZE_LIMIT = 64 << 10, SECTION_KEY_LIMIT = 1000 };

static const SuiteKey keys[] = {
    {KEY_script, VALUE_PATH, false, false},      {KEY_command, VALUE_WORDS, false, false},
    {KEY_args, VALUE_WORDS, false, false},       {KEY_interpreter, VALUE_WORDS, false, false},
    {KEY_folder, VALUE_PATH, false, false},      {KEY_env, VALUE_TEXT, true, true},
    {KEY_keep_env, VALUE_FLAG, false, false},    {KEY_stdin, VALUE_PATH, false, false},
    {KEY_prepare, VALUE_SHELL, false, false},    {KEY_timeout, VALUE_TEXT, false, false},
    {KEY_expect, VALUE_PATTERN, true, false},    {KEY_phases, VALUE_FLAG, false, false},
    {KEY_counter, VALUE_PATTERN, true, true},    {KEY_counters_from, VALUE_PATH, true, false},
    {KEY_limit, VALUE_TEXT, true, true},         {KEY_parameter, VALUE_LIST, true, true},
    {KEY_runs, VALUE_TEXT, false, false},        {KEY_warmup, VALUE_TEXT, false, false},
    {KEY_seed, VALUE_TEXT, false, false},        {KEY_profiles, VALUE_PATH, false, false},
    {KEY_c_functions, VALUE_FLAG, false, false}, {KEY_php_functions, VALUE_FLAG, false, false},
    {KEY_data, VALUE_FLAG, false, false},        {KEY_tool, VALUE_TEXT, false, false},
    {KEY_I1, VALUE_TEXT, false, false},          {KEY_D1, VALUE_TEXT, false, false},
    {KEY_LL, VALUE_TEXT, false, false},          {KEY_requests, VALUE_TEXT, false, false},
    {KEY_url, VALUE_PATTERN, false, false},      {KEY_method, VALUE_TEXT, false, false},
    {KEY_header, VALUE_PATTERN, true, true},     {KEY_body, VALUE_PATTERN, false, false},
    {KEY_jit, VALUE_FLAG, false, false},         {KEY_function, VALUE_PATTERN, true, false},
    {KEY_iterations, VALUE_TEXT, false, false},  {KEY_build, VALUE_SHELL, false, false},
    {KEY_copy, VALUE_PATH, true, false},         {KEY_valgrind_arg, VALUE_TEXT, true, false},
    {KEY_incremental, VALUE_FLAG, false, false}, {KEY_was, VALUE_PATTERN, true, false},
    {KEY_timing, VALUE_FLAG, false, false},      {KEY_work_tree, VALUE_TEXT, false, false},
    {KEY_real_paths, VALUE_TEXT, false, false},
};

/* The last ones are read and ignored, as stored suite files may have them. */
enum { RETIRED_KEY_COUNT = 2 };

typedef struct {
    Input *input;
    GPtrArray *sections;
    GHashTable *origins; /* of the sections, by name */
    Section *section;
} Reader;

const SuiteKey *suite_key_of(const Setting *setting)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].id == setting->key)
            return &keys[i];
    return NULL;
}

/* Letter case does not matter, and '_' stands for '-'. NULL if there is no such key. */
static const SuiteKey *suite_key_find(Slice name)
{
    g_autofree char *spelled = g_strdelimit(slice_copy(name), "_", '-');
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_ascii_strcasecmp(setting_name(keys[i].id), spelled) == 0)
            return &keys[i];
    return NULL;
}

const char *find_unquoted(const char *text, const char *marks)
{
    for (char quote = 0; *text; text++) {
        if (*text == '\\' && quote != '\'' && text[1])
            text++;
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else if (!quote && strchr(marks, *text))
            return text;
    }
    return NULL;
}

/* A ';' in a command is the shell's, and a pattern may well hold "#1". */
static void cut_comment(char *value, ValueKind kind)
{
    const char *marks = kind == VALUE_WORDS || kind == VALUE_SHELL ? "#" : "#;";
    bool has_quotes = kind >= VALUE_WORDS || value[strspn(value, " \t")] == '"';
    for (const char *mark = value;
         (mark = has_quotes ? find_unquoted(mark, marks) : strpbrk(mark, marks)); mark++) {
        if (mark > value && g_ascii_isspace(mark[-1]) &&
            (kind != VALUE_PATTERN || !mark[1] || g_ascii_isspace(mark[1]))) {
            value[mark - value] = '\0';
            return;
        }
    }
}

static char *clean_value(Slice typed, ValueKind kind)
{
    static FixedRegex quoted = {.pattern = "^(?|\"([^\"]*)\"|'([^']*)')\\z"};
    g_autofree char *value = slice_copy(typed);
    cut_comment(value, kind);
    Slice rest = slice_trim(slice_of(value));
    RegexMatch match;
    return slice_copy(kind < VALUE_WORDS && regex_matches(&quoted, rest, &match) ? match.groups[1]
                                                                                 : rest);
}

static char *current_origin(const Reader *reader)
{
    return g_strdup_printf("%s:%zu", input_name(reader->input), input_line_number(reader->input));
}

static bool reject_key(Slice name, GError **error)
{
    g_autofree char *excerpt = text_excerpt(name);
    g_autoptr(GString) known = g_string_new(setting_name(keys[0].id));
    for (size_t i = 1; i < G_N_ELEMENTS(keys) - RETIRED_KEY_COUNT; i++)
        g_string_append_printf(known, ", %s", setting_name(keys[i].id));
    return error_set(error, "unknown key \"%s\"; the keys are %s", excerpt, known->str);
}

static bool read_setting(Reader *reader, Slice line, GError **error)
{
    static FixedRegex form = {.pattern = "^([\\w-]++)(?:[.\\s]\\s*+([^=\\s][^=]*+))?\\s*+=(.*)"};
    RegexMatch parts;
    if (!regex_matches(&form, line, &parts))
        return error_set(error, "this is not KEY = VALUE, a [section] or a # comment");
    const SuiteKey *key = suite_key_find(parts.groups[1]);
    Slice subject = slice_trim(parts.groups[2]);
    if (!key || (subject.start && !key->has_subject))
        return reject_key(slice_trim(slice_take_until(&line, '=')), error);
    const Setting *earlier = settings_find(reader->section->settings, key->id);
    if (earlier && !key->repeats)
        return error_set(error, "this section has that key already (%s); remove one",
                         earlier->origin);
    if (reader->section->settings->len == SECTION_KEY_LIMIT)
        return error_set(error, "a section may have at most %d keys", SECTION_KEY_LIMIT);

    g_autofree char *value = clean_value(parts.groups[3], key->kind);
    if (subject.start)
        text_replace(&value, g_strdup_printf("%.*s=%s", (int)subject.length, subject.start, value));
    g_autofree char *place = current_origin(reader);
    g_autofree char *origin = g_strdup_printf("%s: %s", place, setting_name(key->id));
    settings_add(reader->section->settings, key->id, value, origin);
    return true;
}

static void section_free(void *data)
{
    Section *section = data;
    g_free(section->name);
    g_free(section->origin);
    g_ptr_array_unref(section->settings);
    g_free(section);
}

static void start_section(Reader *reader, const char *name)
{
    reader->section = g_new(Section, 1);
    *reader->section = (Section){g_strdup(name), current_origin(reader), settings_new()};
    g_ptr_array_add(reader->sections, reader->section);
}

static bool read_heading(Reader *reader, Slice line, GError **error)
{
    static FixedRegex form = {.pattern = "^\\[\\s*+(.+?)\\]\\s*+(?:[#;]|\\z)"};
    static FixedRegex defaults = {.pattern = "(?i)^defaults?\\z"};
    RegexMatch parts;
    if (!regex_matches(&form, line, &parts))
        return error_set(error, "a section starts with a line such as [name]");
    Slice typed = slice_trim(parts.groups[1]);
    bool is_defaults = regex_matches(&defaults, typed, NULL);
    g_autofree char *name = is_defaults ? g_strdup("defaults") : slice_copy(typed);
    const char *earlier = g_hash_table_lookup(reader->origins, name);
    if (earlier)
        return error_set(error, "the section [%s] is repeated from %s; rename or join them", name,
                         earlier);
    g_hash_table_insert(reader->origins, g_strdup(name), current_origin(reader));
    if (is_defaults)
        reader->section = reader->sections->pdata[0];
    else
        start_section(reader, name);
    return true;
}

static bool read_line(Reader *reader, Slice line, GError **error)
{
    if (input_line_number(reader->input) > LINE_LIMIT || line.length > LINE_SIZE_LIMIT)
        return error_set(error, "a suite file may have at most %d lines of %d KiB", LINE_LIMIT,
                         LINE_SIZE_LIMIT >> 10);
    if (memchr(line.start, '\r', line.length))
        return error_set(error, "a line ends in a bare CR; save the file with LF or CRLF");
    if (line.length == 0 || line.start[0] == '#' || line.start[0] == ';')
        return true;
    if (!g_utf8_validate_len(line.start, line.length, NULL))
        return error_set(error, "the text is not UTF-8; save the file as UTF-8");
    return (line.start[0] == '[' ? read_heading : read_setting)(reader, line, error);
}

GPtrArray *suite_sections_read(Input *input, GError **error)
{
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(section_free);
    g_autoptr(GHashTable) origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Reader reader = {input, sections, origins, NULL};
    start_section(&reader, "defaults");
    for (Slice line; input_next_line(input, &line);) {
        if (!read_line(&reader, slice_trim(line), error)) {
            input_blame_line(input, error);
            return NULL;
        }
    }
    return input_check(input, input_line_number(input), error) ? g_steal_pointer(&sections) : NULL;
}

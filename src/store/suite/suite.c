#include "store/suite/suite.h"

#include "base/file.h"
#include "base/regex.h"
#include "base/secrets.h"
#include "base/text.h"
#include "model/rows/setup.h"
#include "store/suite/parameters.h"
#include "store/suite/syntax.h"

enum { ENTRY_LIMIT = 10000, SIZE_LIMIT = 64 << 20, SETTING_OVERHEAD = 100 };

typedef struct {
    char *folder;
    const Section *defaults;
    GPtrArray *entries;
    GHashTable *used_parameters; /* their origins */
    size_t size;                 /* of all the entries' text */
} Expander;

static void entry_free(void *data)
{
    SuiteEntry *entry = data;
    g_free(entry->name);
    g_free(entry->parameters);
    g_free(entry->origin);
    g_ptr_array_unref(entry->settings);
    g_free(entry);
}

/* A key with no value takes back its default. */
static bool is_overridden(const Setting *usual, const Settings *own)
{
    if (usual->key == KEY_script || usual->key == KEY_command)
        return settings_find(own, KEY_script) || settings_find(own, KEY_command);
    size_t position = 0;
    const Setting *first = settings_next(own, usual->key, &position);
    return first && (!*first->value || !suite_key_of(usual)->repeats);
}

/* Borrows the settings. */
static Settings *with_defaults(const Settings *defaults, const Settings *own)
{
    Settings *settings = g_ptr_array_new();
    for (size_t i = 0; i < defaults->len + own->len; i++) {
        Setting *setting = i < defaults->len ? defaults->pdata[i] : own->pdata[i - defaults->len];
        if (*setting->value && (i >= defaults->len || !is_overridden(setting, own)))
            g_ptr_array_add(settings, setting);
    }
    return settings;
}

static bool read_flag(char **value, GError **error)
{
    static FixedRegex flag = {.pattern = "(?i)^(?:(yes|true|on|1)|no|false|off|0)\\z"};
    RegexMatch match;
    if (!regex_matches(&flag, slice_of(*value), &match))
        return error_set(error, "\"%s\" is not yes or no", *value);
    text_replace(value, g_strdup(match.groups[1].start ? "yes" : "no"));
    return true;
}

static bool check_words(const char *value, GError **error)
{
    const char *mark = find_unquoted(value, "|&;<>$`*");
    if (mark)
        return error_set(
            error,
            "no shell reads this line, so %c would do nothing; quote it, or write sh -c '...'",
            *mark);
    return true;
}

static bool add_setting(Expander *expander, SuiteEntry *entry, const Setting *setting,
                        GPtrArray *parameters, GError **error)
{
    ValueKind kind = suite_key_of(setting)->kind;
    if (kind == VALUE_LIST || setting->key == KEY_was)
        return true;
    g_autofree char *value = parameters_fill(parameters, setting->value, error);
    if (!value || (kind == VALUE_FLAG && !read_flag(&value, error)) ||
        (kind == VALUE_WORDS && !check_words(value, error)))
        return setting_blame(setting, error);
    if (kind == VALUE_PATH && !g_path_is_absolute(value))
        text_replace(&value, g_build_filename(expander->folder, value, NULL));
    if (*value)
        settings_add(entry->settings, setting->key, value, setting->origin);
    expander->size += strlen(value) + strlen(setting->origin) + SETTING_OVERHEAD;
    return true;
}

/* "sort (size=10)", unless the section's name has a place for the value. */
static char *name_variant(const char *name, const char *origin, GPtrArray *parameters,
                          GError **error)
{
    g_autofree char *start = parameters_fill(parameters, name, error);
    if (!start) {
        g_prefix_error(error, "%s: ", origin);
        return NULL;
    }
    g_autoptr(GString) values = g_string_new("");
    for (size_t i = 0; i < parameters->len; i++) {
        const Parameter *parameter = parameters->pdata[i];
        g_autofree char *place = g_strdup_printf("{%s}", parameter->name);
        if (parameter->is_used && !strstr(name, place))
            g_string_append_printf(values, "%s%s=%s", values->len > 0 ? ", " : "", parameter->name,
                                   (const char *)parameter->values->pdata[parameter->current]);
    }
    return values->len > 0 ? g_strdup_printf("%s (%s)", start, values->str) : g_strdup(start);
}

static bool add_former_names(SuiteEntry *entry, const Section *section, GPtrArray *parameters,
                             GError **error)
{
    size_t position = 0;
    for (const Setting *was; (was = settings_next(section->settings, KEY_was, &position));) {
        g_autofree char *name = name_variant(was->value, was->origin, parameters, error);
        if (!name)
            return false;
        g_autofree char *masked = secrets_mask(name);
        settings_add(entry->settings, KEY_was, masked, was->origin);
    }
    return true;
}

/* Otherwise the rows of two benchmarks would be taken for one. */
static bool check_former_names(const Expander *expander, GError **error)
{
    size_t position = 0;
    const Setting *was = settings_find(expander->defaults->settings, KEY_was);
    if (was)
        return setting_reject(was, error, "belongs in the section that had this name");
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < expander->entries->len; i++)
        g_hash_table_add(names, ((SuiteEntry *)expander->entries->pdata[i])->name);
    for (size_t i = 0; i < expander->entries->len; i++, position = 0) {
        const SuiteEntry *entry = expander->entries->pdata[i];
        while ((was = settings_next(entry->settings, KEY_was, &position)))
            if (!g_hash_table_add(names, was->value))
                return setting_reject(was, error, "is or was the name of another benchmark too");
    }
    return true;
}

static char *pack_numbers(const GPtrArray *parameters)
{
    static FixedRegex number = {.pattern = "(?i)^\\d{1,15}(?:\\.\\d+)?(?:e\\d\\d?)?\\z"};
    g_autoptr(Setup) setup = setup_unpack("");
    for (size_t i = 0; i < parameters->len; i++) {
        const Parameter *parameter = parameters->pdata[i];
        const char *value = parameter->values->pdata[parameter->current];
        g_autofree char *name = g_strconcat(SETUP_PARAMETER, parameter->name, NULL);
        g_autofree char *assignment = g_strconcat(parameter->name, "=", value, NULL);
        g_autofree char *masked = secrets_mask(assignment);
        if (parameter->is_used && parameter->values->len > 1 &&
            regex_matches(&number, slice_of(value), NULL) && strcmp(masked, assignment) == 0)
            setup_set(setup, name, value);
    }
    return setup_pack(setup);
}

static bool add_variant(Expander *expander, const Section *section, const Settings *settings,
                        GPtrArray *parameters, GError **error)
{
    if (expander->entries->len == ENTRY_LIMIT || expander->size > SIZE_LIMIT)
        return error_set(error,
                         "%s: the suite expands past %d benchmarks or %d MiB; split it, or use "
                         "fewer parameters",
                         section->origin, ENTRY_LIMIT, SIZE_LIMIT >> 20);
    SuiteEntry *entry = g_new(SuiteEntry, 1);
    *entry = (SuiteEntry){NULL, g_strdup(section->origin), settings_new(), NULL, false};
    g_ptr_array_add(expander->entries, entry);
    settings_add(entry->settings, KEY_folder, expander->folder, section->origin);
    for (size_t i = 0; i < settings->len; i++)
        if (!add_setting(expander, entry, settings->pdata[i], parameters, error))
            return false;
    if (!settings_find(entry->settings, KEY_script) == !settings_find(entry->settings, KEY_command))
        return error_set(error, "%s: [%s] needs either a script or a command", section->origin,
                         section->name);
    const char *interpreter = settings_text(settings, KEY_interpreter, "");
    entry->needs_interpreter =
        strchr(interpreter, '{') || settings_find(section->settings, KEY_interpreter);
    entry->name = name_variant(section->name, section->origin, parameters, error);
    entry->parameters = pack_numbers(parameters);
    expander->size += entry->name ? strlen(entry->name) : 0;
    return entry->name && add_former_names(entry, section, parameters, error);
}

static bool add_section(Expander *expander, const Section *section, GError **error)
{
    g_autoptr(Settings) settings = with_defaults(expander->defaults->settings, section->settings);
    g_autoptr(GPtrArray) parameters = parameters_new(settings, error);
    do {
        if (!parameters || !add_variant(expander, section, settings, parameters, error))
            return false;
    } while (parameters_advance(parameters));
    for (size_t i = 0; i < parameters->len; i++) {
        const Parameter *parameter = parameters->pdata[i];
        if (parameter->is_used)
            g_hash_table_add(expander->used_parameters, parameter->setting->origin);
    }
    return true;
}

static bool check_parameters_used(const Expander *expander, const Section *section, GError **error)
{
    size_t position = 0;
    for (const Setting *setting;
         (setting = settings_next(section->settings, KEY_parameter, &position));)
        if (!g_hash_table_contains(expander->used_parameters, setting->origin))
            return setting_reject(setting, error,
                                  "is not used; write {%.*s} where its value belongs",
                                  (int)strcspn(setting->value, " ="), setting->value);
    return true;
}

GPtrArray *suite_read(Input *input, GError **error)
{
    g_autoptr(GPtrArray) sections = suite_sections_read(input, error);
    if (!sections)
        return NULL;
    g_autofree char *path = path_resolve_folder(input_name(input));
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    Expander expander = {folder, sections->pdata[0], entries, used, 0};
    for (size_t i = 1; i < sections->len; i++)
        if (!add_section(&expander, sections->pdata[i], error))
            return NULL;
    if (entries->len == 0) {
        error_set(error, "%s has no benchmark; add a [name] line, and script = FILE below it",
                  input_name(input));
        return NULL;
    }
    for (size_t i = 0; i < sections->len; i++)
        if (!check_parameters_used(&expander, sections->pdata[i], error))
            return NULL;
    return check_former_names(&expander, error) ? g_steal_pointer(&entries) : NULL;
}

GPtrArray *suite_load(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    return input ? suite_read(input, error) : NULL;
}

bool suite_is_named(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, ".ini") == 0;
}

#include "model/settings.h"

#include "base/number.h"

const char *setting_name(SettingKey key)
{
    static const char *const names[] = {
#define KEY(id, name) [KEY_##id] = (name),
#include "model/setting_keys.def"
#undef KEY
    };
    return names[key];
}

static void setting_free(void *data)
{
    Setting *setting = data;
    g_free(setting->value);
    g_free(setting->origin);
    g_free(setting);
}

Settings *settings_new(void)
{
    return g_ptr_array_new_with_free_func(setting_free);
}

void settings_add(Settings *settings, SettingKey key, const char *value, const char *origin)
{
    Setting *setting = g_new(Setting, 1);
    *setting = (Setting){key, g_strdup(value), g_strdup(origin)};
    g_ptr_array_add(settings, setting);
}

void settings_add_all(Settings *settings, const Settings *more)
{
    for (size_t i = 0; i < more->len; i++) {
        const Setting *setting = more->pdata[i];
        settings_add(settings, setting->key, setting->value, setting->origin);
    }
}

const Setting *settings_next(const Settings *settings, SettingKey key, size_t *position)
{
    while (*position < settings->len) {
        const Setting *setting = settings->pdata[(*position)++];
        if (setting->key == key)
            return setting;
    }
    return NULL;
}

const Setting *settings_find(const Settings *settings, SettingKey key)
{
    const Setting *last = NULL;
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, key, &position));)
        last = setting;
    return last;
}

const char *settings_text(const Settings *settings, SettingKey key, const char *fallback)
{
    const Setting *setting = settings_find(settings, key);
    return setting ? setting->value : fallback;
}

bool settings_flag(const Settings *settings, SettingKey key)
{
    return strcmp(settings_text(settings, key, "no"), "yes") == 0;
}

bool settings_number(const Settings *settings, SettingKey key, int64_t low, int64_t high,
                     int64_t *value, GError **error)
{
    const Setting *setting = settings_find(settings, key);
    if (setting &&
        (!number_parse(slice_of(setting->value), value) || *value < low || *value > high))
        return setting_reject(setting, error, "is not a whole number from %s to %s",
                              number_grouped(low).text, number_grouped(high).text);
    return true;
}

bool setting_is_option(const Setting *setting)
{
    return g_str_has_prefix(setting->origin, "--");
}

bool setting_reject(const Setting *setting, GError **error, const char *problem, ...)
{
    va_list arguments;
    va_start(arguments, problem);
    g_autofree char *cause = g_strdup_vprintf(problem, arguments);
    va_end(arguments);
    return error_set(error, "%s: \"%s\" %s", setting->origin, setting->value, cause);
}

bool setting_blame(const Setting *setting, GError **error)
{
    g_prefix_error(error, "%s: ", setting->origin);
    return false;
}

char **settings_list(const Settings *settings, SettingKey key)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, key, &position));)
        g_strv_builder_add(values, setting->value);
    return g_strv_builder_end(values);
}

bool settings_choice(const Settings *settings, SettingKey key, const char *const *choices,
                     size_t *index, GError **error)
{
    const Setting *setting = settings_find(settings, key);
    if (!setting)
        return true;
    for (*index = 0; choices[*index]; ++*index)
        if (g_ascii_strcasecmp(choices[*index], setting->value) == 0)
            return true;
    g_autofree char *listed = g_strjoinv(", ", (char **)choices);
    return setting_reject(setting, error, "is not one of %s", listed);
}

bool settings_words(const Settings *settings, SettingKey key, char ***words, GError **error)
{
    const Setting *setting = settings_find(settings, key);
    if (!setting)
        return true;
    if (!g_shell_parse_argv(setting->value, NULL, words, NULL))
        return setting_reject(setting, error, "is empty, or has a quote that is not closed");
    return true;
}

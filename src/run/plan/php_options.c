#include "run/plan/php_options.h"

#include "base/regex.h"
#include "run/process/executable.h"

#include <stdlib.h>

enum { REQUEST_LIMIT = 1000 };

bool php_options_count_requests(const Settings *settings, int64_t *count, GError **error)
{
    static const SettingKey parts[] = {KEY_url, KEY_method, KEY_header, KEY_body};
    *count = 0;
    if (!settings_number(settings, KEY_requests, 2, REQUEST_LIMIT, count, error))
        return false;
    for (size_t i = 0; *count == 0 && i < G_N_ELEMENTS(parts); i++)
        if (settings_find(settings, parts[i]))
            return error_set(error, "%s describes a request; add requests, with their number",
                             settings_find(settings, parts[i])->origin);
    return true;
}

bool php_is_cgi(const char *interpreter)
{
    const char *slash = strrchr(interpreter, '/');
    return g_str_has_prefix(slash ? slash + 1 : interpreter, "php-cgi");
}

/* It stands beside PHP, and has its version: php8.2 goes with php-cgi8.2. */
static char *find_cgi(const char *php, GError **error)
{
    if (php_is_cgi(php))
        return g_strdup(php);
    g_autofree char *real = realpath(php, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : php);
    g_autofree char *name = g_path_get_basename(real ? real : php);
    const char *version = g_str_has_prefix(name, "php") ? name + strlen("php") : "";
    g_autofree char *path = g_strconcat(folder, "/php-cgi", version, NULL);
    char *found = executable_at(path, NULL);
    if (!found)
        error_set(error,
                  "requests need %s, which is missing; install the package php%s-cgi, or name "
                  "another with --interpreter",
                  path, version);
    return found;
}

static bool check_requests(const Program *program, const Setting *setting, GError **error)
{
    guint count = g_strv_length(program->words);
    if (count < 2 || program->words[count - 1][0] == '-' ||
        !language_of_script(program->words[count - 1]))
        return setting_reject(setting, error,
                              "needs a .php file and no arguments after it; put those in the url");
    return true;
}

/* benchcli's options come first, so that the user's win. */
bool php_options_apply(Program *program, const Settings *settings, GError **error)
{
    const Setting *requests = settings_find(settings, KEY_requests);
    const Setting *jit = settings_flag(settings, KEY_jit) ? settings_find(settings, KEY_jit) : NULL;
    if (program->language != language_php) {
        const Setting *given = requests ? requests : jit && setting_is_option(jit) ? jit : NULL;
        return !given || error_set(error, "%s is for PHP, and %s is not a PHP script",
                                   given->origin, program->file);
    }
    g_autofree char *php =
        requests ? find_cgi(program->words[0], error) : g_strdup(program->words[0]);
    if (!php || (requests && !check_requests(program, requests, error)))
        return false;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, php);
    if (jit)
        g_strv_builder_add_many(words, "-dopcache.enable=1", "-dopcache.enable_cli=1",
                                "-dopcache.jit=tracing", "-dopcache.jit_buffer_size=64M", NULL);
    /* Opcache would otherwise look at each file again every two seconds. */
    if (requests)
        g_strv_builder_add_many(words, "-dopcache.enable=1", "-dopcache.validate_timestamps=0",
                                "-dmax_execution_time=0", "-T", requests->value, NULL);
    g_strv_builder_addv(words, (const char **)program->words + 1);
    g_strfreev(program->words);
    program->words = g_strv_builder_end(words);
    return true;
}

void php_options_turn_off_xdebug(const Program *program, char ***environment)
{
    for (char **word = program->words; *word; word++)
        if (strstr(*word, "xdebug.mode"))
            return;
    *environment = g_environ_setenv(*environment, "XDEBUG_MODE", "off", FALSE);
}

static void set(char ***environment, const char *name, const char *value)
{
    *environment = g_environ_setenv(*environment, name, value, TRUE);
}

static void set_part(char ***environment, const char *name, Slice part, const char *fallback)
{
    g_autofree char *value = part.length > 0 ? slice_copy(part) : g_strdup(fallback);
    set(environment, name, value);
}

static bool describe_url(const char *script, const Setting *url, char ***environment,
                         GError **error)
{
    static FixedRegex form = {.pattern = "^(?:http(s)?://(([^/?#:\\s]+)(?::(\\d+))?))?((?:/"
                                         "[^?#\\s]*)?(?:\\?([^#\\s]*))?)(?:#.*)?\\z"};
    g_autofree char *name = g_path_get_basename(script);
    g_autofree char *own = g_strconcat("/", name, NULL);
    RegexMatch parts;
    if (!regex_matches(&form, slice_of(url ? url->value : ""), &parts))
        return setting_reject(url, error,
                              "is not an address such as /shop?page=2 or https://example.org/shop");
    Slice target = parts.groups[5];
    g_autofree char *rest = target.length > 0 ? slice_copy(target) : g_strdup("");
    const char *start = *rest == '/'                                              ? ""
                        : parts.groups[2].start || strcmp(name, "index.php") == 0 ? "/"
                                                                                  : own;
    g_autofree char *uri = g_strconcat(start, rest, NULL);
    set(environment, "REQUEST_URI", uri);
    set_part(environment, "QUERY_STRING", parts.groups[6], "");
    set_part(environment, "HTTP_HOST", parts.groups[2], "localhost");
    set_part(environment, "SERVER_NAME", parts.groups[3], "localhost");
    set_part(environment, "SERVER_PORT", parts.groups[4], parts.groups[1].start ? "443" : "80");
    if (parts.groups[1].start)
        set(environment, "HTTPS", "on");
    set(environment, "SCRIPT_NAME", own);
    return true;
}

static bool describe_header(const Setting *header, char ***environment, GError **error)
{
    static FixedRegex form = {.pattern = "^([\\w-]+)\\s*[:=]\\s*(.*)\\z"};
    RegexMatch parts;
    if (!regex_matches(&form, slice_of(header->value), &parts))
        return error_set(error, "%s: give a name and a value, as in Accept: text/html",
                         header->origin);
    g_autofree char *name = g_strdelimit(
        g_ascii_strup(parts.groups[1].start, (gssize)parts.groups[1].length), "-", '_');
    g_autofree char *variable =
        g_strconcat(strcmp(name, "CONTENT_TYPE") == 0 ? "" : "HTTP_", name, NULL);
    /* As a server does with a header that comes twice. */
    const char *earlier = g_str_has_prefix(variable, "HTTP_") && strcmp(name, "HOST") != 0
                              ? g_environ_getenv(*environment, variable)
                              : NULL;
    g_autofree char *value = g_strconcat(earlier ? earlier : "",
                                         !earlier                      ? ""
                                         : strcmp(name, "COOKIE") == 0 ? "; "
                                                                       : ", ",
                                         parts.groups[2].start, NULL);
    set(environment, variable, value);
    return true;
}

bool php_options_describe_request(const Program *program, const Settings *settings,
                                  size_t body_size, char ***environment, GError **error)
{
    static const char *const fixed[][2] = {{"GATEWAY_INTERFACE", "CGI/1.1"},
                                           {"SERVER_PROTOCOL", "HTTP/1.1"},
                                           {"SERVER_SOFTWARE", "benchcli"},
                                           {"REMOTE_ADDR", "127.0.0.1"},
                                           {"REDIRECT_STATUS", "200"}};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        set(environment, fixed[i][0], fixed[i][1]);
    const char *typed = program->words[g_strv_length(program->words) - 1];
    g_autofree char *script = path_resolve_from(typed, settings_text(settings, KEY_folder, NULL));
    g_autofree char *root = g_path_get_dirname(script);
    g_autofree char *method =
        g_ascii_strup(settings_text(settings, KEY_method, body_size > 0 ? "POST" : "GET"), -1);
    g_autofree char *length = g_strdup_printf("%zu", body_size);
    set(environment, "SCRIPT_FILENAME", script);
    set(environment, "DOCUMENT_ROOT", root);
    set(environment, "REQUEST_METHOD", method);
    if (body_size > 0) {
        set(environment, "CONTENT_LENGTH", length);
        set(environment, "CONTENT_TYPE", "application/x-www-form-urlencoded");
    }
    if (!describe_url(script, settings_find(settings, KEY_url), environment, error))
        return false;
    size_t position = 0;
    for (const Setting *header; (header = settings_next(settings, KEY_header, &position));)
        if (!describe_header(header, environment, error))
            return false;
    return true;
}

/* The classes of phpbench, which need not be installed. Our own PHP code reads and runs them. */
#include "base/assets.h"
#include "base/regex.h"
#include "model/table/table.h"
#include "run/framework/framework.h"
#include "run/framework/phpbench_config.h"

static bool recognises(const char *file, Slice content, char *const *arguments G_GNUC_UNUSED)
{
    static FixedRegex class = {.pattern = "\\bclass\\s+\\w+"};
    return (g_str_has_suffix(file, "Bench.php") || phpbench_searches(file)) &&
           regex_matches(&class, content, NULL);
}

static bool is_helper(const char *file)
{
    return g_str_has_suffix(file, "/bootstrap.php") ||
           (g_str_has_suffix(file, "Bench.php") && !phpbench_searches(file));
}

/* As PHP turns a value into text. */
static char *text_of(const json_t *value)
{
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return g_strdup_printf("%.14g", json_real_value(value));
    return g_strdup(json_is_string(value) ? json_string_value(value)
                    : json_is_true(value) ? "1"
                                          : "");
}

/* Adds PREFIXNAME=VALUE for each value of each name. phpbench hands options to a shell. */
static void add_assignments(json_t *map, const char *prefix, GStrvBuilder *words)
{
    for (void *entry = json_object_iter(map); entry; entry = json_object_iter_next(map, entry)) {
        json_auto_t *values = phpbench_list_of(json_object_iter_value(entry));
        for (size_t i = 0; i < json_array_size(values); i++) {
            g_autofree char *text = text_of(json_array_get(values, i));
            g_autofree char *bare = *prefix ? g_shell_unquote(text, NULL) : NULL;
            g_autofree char *word =
                g_strconcat(prefix, json_object_iter_key(entry), "=", bare ? bare : text, NULL);
            g_strv_builder_add(words, word);
        }
    }
}

static bool read_needs(const char *file, FrameworkNeeds *needs, GError **error)
{
    g_auto(PhpbenchConfig) config = {0};
    if (!phpbench_config_load(&config, file, error))
        return false;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (json_is_true(json_object_get(config.runner, "php_disable_ini")))
        g_strv_builder_add(words, "-n");
    json_t *ini = json_object_get(config.runner, "php_config");
    json_object_del(ini, "max_execution_time"); /* phpbench lifts it too */
    add_assignments(ini, "-d", words);
    needs->options = g_strv_builder_end(words);
    add_assignments(json_object_get(config.runner, "php_env"), "", words);
    needs->variables = g_strv_builder_end(words);
    needs->interpreter = g_strdup(phpbench_config_text(&config, "php_binary"));
    needs->origin = g_strdup(config.path);
    return true;
}

/* NULL if we do all that the project asks. */
static const char *describe_ignored(const PhpbenchConfig *config, const char *executor)
{
    g_autoptr(GString) text = g_string_new("");
    if (phpbench_config_text(config, "php_wrapper"))
        g_string_append(text,
                        "; phpbench's runner.php_wrapper is ignored, and PHP runs without it");
    if (*executor)
        g_string_append_printf(text,
                               "; phpbench's executor \"%s\" is ignored, and its subjects run as "
                               "under the default one",
                               executor);
    return text->len > 0 ? g_intern_string(text->str + strlen("; ")) : NULL;
}

/* A line is a JSON array: the name, the long name, the revolutions, the job, and any executor. */
static void add_case(const char *line, const PhpbenchConfig *config, const char *bootstrap,
                     GPtrArray *cases)
{
    json_auto_t *fields = json_loads(line, 0, NULL);
    const char *name = NULL;
    const char *long_name = NULL;
    json_int_t revolutions = 0;
    const char *job = NULL;
    const char *executor = NULL;
    if (json_unpack(fields, "[ssIss]", &name, &long_name, &revolutions, &job, &executor) != 0)
        return;
    FrameworkCase *one =
        framework_add_case(cases, g_strdup(name), NULL, NAMES(config->folder, bootstrap, job));
    one->long_name = g_strdup(long_name);
    one->iterations = revolutions;
    one->warning = describe_ignored(config, executor);
}

static bool list(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    g_auto(PhpbenchConfig) config = {0};
    if (!phpbench_config_load(&config, query->file, error))
        return false;
    json_object_del(config.runner, "php_env"); /* it may hold secrets, and ps shows arguments */
    json_object_set_new(config.runner, "iterations", json_integer(query->iterations));
    g_autofree char *settings = json_dumps(config.runner, JSON_COMPACT);
    g_autofree char *bootstrap = phpbench_config_bootstrap(&config, query->file);
    g_autofree char *code = g_strconcat(FRAMEWORK_PHP_CODE(asset_phpbench_list_php),
                                        FRAMEWORK_PHP_CODE(asset_phpbench_php), NULL);
    g_auto(GStrv) lines =
        framework_ask(query,
                      NAMES("-ddisplay_errors=stderr", "-dlog_errors=0", "-r", code, "--",
                            query->file, config.folder, bootstrap, settings),
                      NULL, error);
    for (char **line = lines; lines && *line; line++)
        if (g_str_has_prefix(*line, FRAMEWORK_CASE_PREFIX))
            add_case(*line + strlen(FRAMEWORK_CASE_PREFIX), &config, bootstrap, cases);
    return lines != NULL;
}

const Framework framework_phpbench = {
    .name = "phpbench",
    .recognises = recognises,
    .searches = phpbench_searches,
    .is_helper = is_helper,
    .read_needs = read_needs,
    .list = list,
    .php_code = FRAMEWORK_PHP_CODE(asset_phpbench_php),
    .if_nothing_counts = "it ended before its subject, or its PHP is static and stripped"};

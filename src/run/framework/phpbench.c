/* The classes of phpbench, which need not be installed. phpbench.php reads and runs them. */
#include "base/assets.h"
#include "base/regex.h"
#include "model/table.h"
#include "run/framework/framework.h"

#include <jansson.h>

#define CASE_PREFIX "benchcli-case "

static bool recognises(const char *file, Slice content, char *const *arguments G_GNUC_UNUSED)
{
    static FixedRegex class = {.pattern = "\\bclass\\s+\\w+"};
    return g_str_has_suffix(file, "Bench.php") && regex_matches(&class, content, NULL);
}

/* A line is a JSON array: the name, the long name, the revolutions, and the arguments that run it.
 */
static void add_case(const char *line, GPtrArray *cases)
{
    json_auto_t *fields = json_loads(line, 0, NULL);
    const char *name = NULL;
    const char *long_name = NULL;
    json_int_t revolutions = 0;
    const char *words[3];
    if (json_unpack(fields, "[ssIsss]", &name, &long_name, &revolutions, &words[0], &words[1],
                    &words[2]) != 0)
        return;
    g_autofree char *count = g_strdup_printf("%" JSON_INTEGER_FORMAT, revolutions);
    FrameworkCase *one =
        framework_add_case(cases, g_strdup(name), NULL, NAMES(words[0], words[1], words[2], count));
    one->long_name = g_strdup(long_name);
    one->iterations = revolutions;
}

static bool list(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    g_autofree char *iterations = g_strdup_printf("%" G_GINT64_FORMAT, query->iterations);
    g_auto(GStrv) lines =
        framework_ask(query,
                      NAMES("-ddisplay_errors=stderr", "-dlog_errors=0", "-r",
                            asset_phpbench_php + strlen("<?php"), "--", query->file, iterations),
                      NULL, error);
    for (char **line = lines; lines && *line; line++)
        if (g_str_has_prefix(*line, CASE_PREFIX))
            add_case(*line + strlen(CASE_PREFIX), cases);
    return lines != NULL;
}

const Framework framework_phpbench = {
    .name = "phpbench",
    .recognises = recognises,
    .list = list,
    .php_code = asset_phpbench_php + sizeof "<?php" - 1,
    .if_nothing_counts = "it ended before its subject, or its PHP is static and stripped"};

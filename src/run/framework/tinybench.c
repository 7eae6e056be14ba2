/* Scripts that use tinybench, and vitest's benchmarks, which do too. Our own scripts run them. */
#include "base/assets.h"
#include "base/regex.h"
#include "model/table/table.h"
#include "run/framework/framework.h"

#include <jansson.h>
#include <math.h>

#define TASK_PREFIX "benchcli-task "
#define DONE_PREFIX "benchcli-done "
#define JOB_OPTION "--benchcli-job="
#define IMPORT_OF(package) "(?:\\bfrom|\\b(?:import|require)\\s*\\()\\s*['\"]" package "['\"]"

static bool is_script(const char *file)
{
    static FixedRegex extension = {.pattern = "\\.[cm]?[jt]sx?\\z"};
    return regex_matches(&extension, slice_of(file), NULL);
}

static bool recognises_tinybench(const char *file, Slice content,
                                 char *const *arguments G_GNUC_UNUSED)
{
    static FixedRegex import = {.pattern = IMPORT_OF("tinybench")};
    return is_script(file) && regex_matches(&import, content, NULL);
}

static bool recognises_vitest(const char *file, Slice content, char *const *arguments G_GNUC_UNUSED)
{
    static FixedRegex import = {.pattern = IMPORT_OF("vitest")};
    static FixedRegex use = {.pattern = "\\bbench[.(]"};
    return is_script(file) && regex_matches(&import, content, NULL) &&
           regex_matches(&use, content, NULL);
}

/* `fragment` may be NULL. */
static const char *make_import(const char *code, const char *fragment)
{
    g_autofree char *first = g_base64_encode((const guchar *)code, strlen(code));
    g_autofree char *second =
        fragment ? g_base64_encode((const guchar *)fragment, strlen(fragment)) : NULL;
    g_autofree char *option = g_strconcat("--import=data:text/javascript;base64,", first,
                                          second ? "#" : NULL, second, NULL);
    return g_intern_string(option);
}

static const char *import_tinybench(void)
{
    return make_import(asset_tinybench_js, NULL);
}

static const char *import_vitest(void)
{
    return make_import(asset_vitest_js, asset_tinybench_js);
}

/* A line is a JSON array: the group, the name, and how many of that name run before it. */
static void add_case(const char *line, const FrameworkQuery *query, GPtrArray *cases)
{
    json_auto_t *fields = json_loads(line, 0, NULL);
    const char *group = NULL;
    const char *name = NULL;
    json_int_t namesakes = 0;
    if (json_unpack(fields, "[ssI]", &group, &name, &namesakes) != 0)
        return;
    json_int_t iterations = query->iterations > 0 ? query->iterations : FRAMEWORK_USUAL_ITERATIONS;
    json_auto_t *job =
        json_pack("{sssIsI}", "name", name, "namesakes", namesakes, "iterations", iterations);
    g_autofree char *text = json_dumps(job, JSON_COMPACT);
    g_autofree char *option = g_strconcat(JOB_OPTION, text, NULL);
    framework_add_case(cases, g_strconcat(group, *group ? " > " : "", name, NULL), query->arguments,
                       NAMES(option))
        ->iterations = iterations;
}

static bool list(const char *import, const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, import, query->file, NULL);
    g_strv_builder_addv(builder, (const char **)query->arguments);
    g_strv_builder_add(builder, JOB_OPTION "{}");
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) lines = framework_ask(query, (const char *const *)words, NULL, error);
    for (char **line = lines; lines && *line; line++)
        if (g_str_has_prefix(*line, TASK_PREFIX))
            add_case(*line + strlen(TASK_PREFIX), query, cases);
    return lines != NULL;
}

static bool list_tinybench(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    return list(import_tinybench(), query, cases, error);
}

static bool list_vitest(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    return list(import_vitest(), query, cases, error);
}

static char *make_time_argument(int64_t iterations)
{
    return g_strdup_printf("--benchcli-time=%" G_GINT64_FORMAT, iterations);
}

/* The line is a JSON array: the iterations, and the nanoseconds of each. */
static bool read_time(char **lines, const char *identity G_GNUC_UNUSED, FrameworkTime *time)
{
    for (char **line = lines; *line; line++) {
        json_auto_t *fields = g_str_has_prefix(*line, DONE_PREFIX)
                                  ? json_loads(*line + strlen(DONE_PREFIX), 0, NULL)
                                  : NULL;
        json_int_t iterations = 0;
        double wall_ns = 0;
        if (json_unpack(fields, "[IF]", &iterations, &wall_ns) == 0) {
            *time = (FrameworkTime){iterations, wall_ns, (double)NAN};
            return true;
        }
    }
    return false;
}

#define IF_NOTHING_COUNTS "its name changes from run to run, or the script ended before it"

const Framework framework_tinybench = {.name = "tinybench",
                                       .recognises = recognises_tinybench,
                                       .list = list_tinybench,
                                       .make_time_argument = make_time_argument,
                                       .read_time = read_time,
                                       .interpreter_option = import_tinybench,
                                       .if_nothing_counts = IF_NOTHING_COUNTS};

const Framework framework_vitest = {.name = "vitest",
                                    .recognises = recognises_vitest,
                                    .list = list_vitest,
                                    .make_time_argument = make_time_argument,
                                    .read_time = read_time,
                                    .interpreter_option = import_vitest,
                                    .if_nothing_counts = IF_NOTHING_COUNTS};

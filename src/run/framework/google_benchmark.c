/* Google Benchmark. Before 1.8 it has no option for the number of iterations, so the engine sets
 * that. */
#include "base/regex.h"
#include "model/table/table.h"
#include "run/framework/framework.h"

static bool recognises(const char *file G_GNUC_UNUSED, Slice content,
                       char *const *arguments G_GNUC_UNUSED)
{
    /* A shared library's user calls the first, and a program that has the library in it has the
     * second. */
    return framework_holds_text(content, "_ZN9benchmark5State17", "FinishKeepRunningEv") ||
           framework_holds_text(content, "Failed to match any bench", "marks against regex");
}

/* The library may use POSIX's patterns, in which only these characters may be escaped. */
static char *make_filter(const char *name)
{
    GString *filter = g_string_new("--benchmark_filter=^");
    for (const char *next = name; *next; next++)
        g_string_append_printf(filter, strchr(".[\\()*+?{|^$", *next) ? "\\%c" : "%c", *next);
    return g_string_free(g_string_append_c(filter, '$'), FALSE);
}

static int64_t find_iterations(const FrameworkQuery *query)
{
    static FixedRegex option = {.pattern = "^--benchmark_min_time=([1-9]\\d{0,11})x\\z"};
    int64_t iterations = query->iterations > 0 ? query->iterations : FRAMEWORK_USUAL_ITERATIONS;
    RegexMatch match;
    for (char *const *argument = query->arguments; *argument; argument++)
        if (regex_matches(&option, slice_of(*argument), &match))
            number_parse(match.groups[1], &iterations);
    return iterations;
}

/* What the program prints by itself is also there when no benchmark is listed. */
static bool list(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    g_auto(GStrv) lines = framework_ask(query, NAMES("--benchmark_list_tests=true"), NULL, error);
    g_auto(GStrv) others =
        lines ? framework_ask(query, NAMES("--benchmark_list_tests=true", "--benchmark_filter=^$"),
                              "", NULL)
              : NULL;
    g_autoptr(GHashTable) namesakes = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; lines && *line; line++) {
        if (!**line || (others && g_strv_contains((const char *const *)others, *line)))
            continue;
        g_autofree char *filter = make_filter(*line);
        FrameworkCase *one = framework_add_case(
            cases, g_strdup(*line), query->arguments,
            NAMES(filter, "--benchmark_min_time=0.000000001",
                  "--benchmark_min_warmup_time=0.000000001", "--benchmark_repetitions=1",
                  "--benchmark_format=csv", "--benchmark_enable_random_interleaving=false"));
        /* The filter runs all of that name, in the order of the list. */
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(namesakes, *line)) + 1;
        g_hash_table_insert(namesakes, *line, GUINT_TO_POINTER(place));
        one->identity = framework_identity_of(place);
        one->engine_sets_iterations = !strstr(*line, "/iterations:");
        one->iterations = one->engine_sets_iterations ? find_iterations(query) : 0;
    }
    return lines != NULL;
}

static char *make_time_argument(int64_t iterations G_GNUC_UNUSED)
{
    return g_strdup("--benchmark_min_time=0.01");
}

/* With a manual time, its figure need not be a time of this machine at all. */
static bool read_time(char **lines, const char *identity, FrameworkTime *time)
{
    static FixedRegex result = {
        .pattern = "^\"(?!.*/"
                   "manual_time).*\",(\\d{1,12}),([\\d.e+-]+),([\\d.e+-]+),(?:ns|(us)|(ms)|(s)),"};
    int64_t place = g_ascii_strtoll(identity, NULL, 10);
    RegexMatch match;
    for (char **line = lines; *line; line++) {
        if (!regex_matches(&result, slice_of(*line), &match) || --place > 0)
            continue;
        double unit = match.groups[4].start   ? 1e3
                      : match.groups[5].start ? 1e6
                      : match.groups[6].start ? 1e9
                                              : 1;
        *time = (FrameworkTime){0, unit * g_ascii_strtod(match.groups[2].start, NULL),
                                unit * g_ascii_strtod(match.groups[3].start, NULL)};
        return number_parse(match.groups[1], &time->iterations);
    }
    return false;
}

const Framework framework_google_benchmark = {
    .name = "Google Benchmark",
    .recognises = recognises,
    .list = list,
    .make_time_argument = make_time_argument,
    .read_time = read_time,
    .failure = "(?m)^\".*\",{8}(?:true|false),\"(.*)\"$",
    .if_nothing_counts =
        "it was skipped, or the library is linked into a stripped program; keep the symbols"};

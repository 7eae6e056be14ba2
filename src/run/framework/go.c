/* The benchmarks of an executable from `go test -c`. */
#include "base/regex.h"
#include "model/table.h"
#include "run/framework/framework.h"

/* The value of the last such option, or NULL. */
static const char *find_option(char *const *arguments, const char *name)
{
    const char *value = NULL;
    for (char *const *argument = arguments; *argument; argument++) {
        Slice rest = slice_of(*argument + strspn(*argument, "-"));
        if (**argument == '-' && slice_take_prefix(&rest, name) && strchr("=", *rest.start))
            value = *rest.start ? rest.start + 1 : argument[1];
    }
    return value;
}

/* With only tests picked, it is an ordinary program. */
static bool recognises(const char *file G_GNUC_UNUSED, Slice content, char *const *arguments)
{
    return (find_option(arguments, "test.bench") || !find_option(arguments, "test.run")) &&
           framework_holds_text(content, "\xff Go ", "buildinf:") &&
           framework_holds_text(content, "testing.(*B).", "runN");
}

static int64_t find_iterations(const FrameworkQuery *query)
{
    const char *time = find_option(query->arguments, "test.benchtime");
    int64_t iterations = 0;
    if (time && g_str_has_suffix(time, "x") &&
        number_parse((Slice){time, strlen(time) - 1}, &iterations) && iterations > 0)
        return iterations;
    return query->iterations > 0 ? query->iterations : FRAMEWORK_USUAL_ITERATIONS;
}

/* Go has a pattern for each level of a name. */
static char *make_filter(const char *name)
{
    GString *filter = g_string_new("-test.bench=^");
    for (const char *next = name; *next; next++) {
        if (*next == '/')
            g_string_append(filter, "$/^");
        else
            g_string_append_printf(filter, g_ascii_ispunct(*next) && *next != '_' ? "\\%c" : "%c",
                                   *next);
    }
    return g_string_free(g_string_append_c(filter, '$'), FALSE);
}

/* Only a run shows sub-benchmarks. One that is skipped prints no result, nor does one that has
 * others. */
static bool list(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    static FixedRegex named = {.pattern =
                                   "^(?:(Benchmark\\S*) *\\t|\\s*--- FAIL: (Benchmark\\S*))"};
    const char *wanted = find_option(query->arguments, "test.bench");
    g_autofree char *all = g_strconcat("-test.bench=", wanted ? wanted : ".", NULL);
    g_auto(GStrv) lines = framework_ask(query,
                                        NAMES("-test.run=^$", all, "-test.benchtime=1x",
                                              "-test.cpu=1", "-test.count=1", "-test.v=false"),
                                        true, error);
    int64_t iterations = find_iterations(query);
    g_autofree char *time = g_strdup_printf("-test.benchtime=%" G_GINT64_FORMAT "x", iterations);
    for (char **line = lines; lines && *line; line++) {
        RegexMatch match;
        if (!regex_matches(&named, slice_of(*line), &match))
            continue;
        char *name = slice_copy(match.groups[match.groups[1].start ? 1 : 2]);
        g_autofree char *filter = make_filter(name);
        bool is_listed = false;
        for (size_t i = 0; match.groups[2].start && i < cases->len; i++) {
            const char *other = ((const FrameworkCase *)cases->pdata[i])->name;
            is_listed |= g_str_has_prefix(other, name) && strchr("/", other[strlen(name)]);
        }
        if (is_listed)
            g_free(name);
        else
            framework_add_case(cases, name, query->arguments,
                               NAMES("-test.run=^$", filter, time, "-test.cpu=1", "-test.count=1"))
                ->iterations = iterations;
    }
    return lines != NULL;
}

/* When the collector runs depends on time. The limit makes it run before memory runs out. */
static const char *const variables[] = {
    "GOMAXPROCS", "1",    "GOGC",    "off",
    "GOMEMLIMIT", "4GiB", "GODEBUG", "asyncpreemptoff=1,memprofilerate=0",
    NULL};

const Framework framework_go = {.name = "Go's testing package",
                                .recognises = recognises,
                                .list = list,
                                .variables = variables,
                                .if_nothing_counts =
                                    "it was skipped, or the program is stripped; build it with go "
                                    "test -c, and without -ldflags=-s"};

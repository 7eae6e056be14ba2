/* The benchmarks of an executable from `go test -c`. */
#include "base/regex.h"
#include "model/table/table.h"
#include "run/framework/framework.h"

#include <math.h>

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

/* Go has a pattern for each level of a name. No pattern keeps a/b from running with a. */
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

#define NAME_START "Benchmark"

/*
 * Go prints a name at the end of a line before it starts that benchmark, and again before its
 * result. Whatever was printed before may run into either, so the name is what both end in.
 */
static const char *find_started(const char *text, GHashTable *started)
{
    const char *name = strstr(text, NAME_START);
    while (name && !g_hash_table_contains(started, name))
        name = strstr(name + 1, NAME_START);
    return name;
}

/*
 * Gives the benchmark that the line ends, unless that was skipped or has others in it. `started`
 * has, for each possible name, how many benchmarks had ended before it.
 */
static char *read_line(const char *line, GHashTable *started, guint ended)
{
    static FixedRegex result = {.pattern = "(" NAME_START "[^ \\t]*+) *+\\t +1(?:\\t|\\z)"};
    static FixedRegex failure = {.pattern = "--- FAIL: (" NAME_START "[^ \\t]*+)\\z"};
    static FixedRegex start = {.pattern = NAME_START "[^ \\t]*+\\z"};
    RegexMatch match;
    bool has_failed = regex_matches(&failure, slice_of(line), &match);
    if (has_failed || regex_matches(&result, slice_of(line), &match)) {
        g_autofree char *text = slice_copy(match.groups[1]);
        const char *name = find_started(text, started);
        bool has_others = name && GPOINTER_TO_UINT(g_hash_table_lookup(started, name)) < ended;
        return has_others ? NULL : g_strdup(name);
    }
    if (regex_matches(&start, slice_of(line), &match))
        for (const char *name = match.groups[0].start; name; name = strstr(name + 1, NAME_START))
            g_hash_table_insert(started, (void *)name, GUINT_TO_POINTER(ended));
    return NULL;
}

/* Only a run shows sub-benchmarks. One that ends the program would hide those after it. */
static bool list(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    const char *wanted = find_option(query->arguments, "test.bench");
    g_autofree char *all = g_strconcat("-test.bench=", wanted ? wanted : ".", NULL);
    g_auto(GStrv) lines = framework_ask(query,
                                        NAMES("-test.run=^$", all, "-test.benchtime=1x",
                                              "-test.cpu=1", "-test.count=1", "-test.v=true"),
                                        "FAIL\n", error);
    int64_t iterations = find_iterations(query);
    g_autofree char *time = g_strdup_printf("-test.benchtime=%" G_GINT64_FORMAT "x", iterations);
    g_autoptr(GHashTable) started = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; lines && *line; line++) {
        char *name = read_line(*line, started, cases->len);
        if (!name)
            continue;
        g_autofree char *filter = make_filter(name);
        FrameworkCase *one =
            framework_add_case(cases, name, query->arguments,
                               NAMES("-test.run=^$", filter, time, "-test.cpu=1", "-test.count=1"));
        one->iterations = iterations;
        one->identity = g_intern_string(name);
    }
    return lines != NULL;
}

static char *make_time_argument(int64_t iterations)
{
    return iterations > 0 ? g_strdup_printf("-test.benchtime=%" G_GINT64_FORMAT "x", iterations)
                          : g_strdup("-test.benchtime=30ms");
}

/* What a benchmark prints comes between its name and its result, so that must be the only one. */
static bool read_time(char **lines, const char *identity G_GNUC_UNUSED, FrameworkTime *time)
{
    static FixedRegex result = {.pattern = "(?:^|\\t) *(\\d{1,12})\\t +([\\d.]+) ns/op"};
    size_t count = 0;
    RegexMatch match;
    for (char **line = lines; *line; line++) {
        if (!regex_matches(&result, slice_of(*line), &match))
            continue;
        *time = (FrameworkTime){0, g_ascii_strtod(match.groups[2].start, NULL), (double)NAN};
        count += number_parse(match.groups[1], &time->iterations);
    }
    return count == 1;
}

/* When the collector runs depends on time. The limit makes it run before memory runs out. */
static const char *const variables[] = {
    "GOMAXPROCS", "1",    "GOGC",    "off",
    "GOMEMLIMIT", "4GiB", "GODEBUG", "asyncpreemptoff=1,memprofilerate=0",
    NULL};

const Framework framework_go = {
    .name = "Go's testing package",
    .recognises = recognises,
    .list = list,
    .make_time_argument = make_time_argument,
    .read_time = read_time,
    .variables = variables,
    .if_nothing_counts =
        "it was skipped, its name changes from run to run, or the program is stripped; "
        "build it with go test -c, and without -ldflags=-s"};

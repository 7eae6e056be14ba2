/* The benchmarks of Catch2 2 and 3. They are statements in test cases, so only a run shows them. */
#include "base/regex.h"
#include "model/table/table.h"
#include "probe/protocol.h"
#include "run/framework/framework.h"

/* Other hidden test cases may be so for a reason. */
#define USUAL_TESTS "~[.],[!benchmark],[benchmark]"

/* The text is in the name of the type of each benchmark. */
static bool recognises(const char *file G_GNUC_UNUSED, Slice content, char *const *arguments)
{
    return !framework_has_argument(arguments,
                                   NAMES("--skip-benchmarks", "--list-tests", "-l", "--help")) &&
           framework_holds_text(content, "N5Catch9Benchmark6Detail17Bench", "markFunction5modelIZ");
}

/* Sorts the user's arguments, and puts our own options in place of those that say the same. */
static char **choose_options(char *const *arguments, GStrvBuilder *tests)
{
    static FixedRegex with_value = {
        .pattern = "^(?:-[cdfDorvwxn]|--(?:section|durations|input-file|min-duration|out|reporter|"
                   "verbosity|warn|abortx|name|order|rng-seed|use-colour|colour-mode|shard-\\w+|"
                   "wait-for-keypress|benchmark-(?:samples|resamples|confidence-interval|"
                   "warmup-time)))\\z"};
    static FixedRegex replaced = {
        .pattern = "^(?:-[or]\\b|--(?:out|reporter|order|benchmark-[\\w-]+)\\b)"};
    static FixedRegex picking = {.pattern = "^(?:[^-]|-f\\b|--input-file|--shard-)"};
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    bool has_seed = false;
    while (*arguments) {
        Slice first = slice_of(*arguments);
        has_seed |= slice_starts_with(first, "--rng-seed");
        int count = arguments[1] && regex_matches(&with_value, first, NULL) ? 2 : 1;
        for (; count > 0; count--, arguments++) {
            if (regex_matches(&picking, first, NULL))
                g_strv_builder_add(tests, *arguments);
            else if (!regex_matches(&replaced, first, NULL))
                g_strv_builder_add(options, *arguments);
        }
    }
    g_strv_builder_add_many(options, "--benchmark-samples=1", "--benchmark-warmup-time=0",
                            "--benchmark-no-analysis", "--order=decl",
                            has_seed ? NULL : "--rng-seed=1", NULL);
    return g_strv_builder_end(options);
}

static char *decode_xml(Slice text)
{
    static const char *const entities[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}};
    GString *plain = g_string_new_len(text.start, (gssize)text.length);
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++)
        g_string_replace(plain, entities[i][0], entities[i][1], 0);
    return g_string_free(plain, FALSE);
}

static char *make_filter(const char *test)
{
    GString *filter = g_string_new("\"");
    for (const char *next = test; *next; next++)
        g_string_append_printf(filter, strchr("\\\",[]~", *next) ? "\\%c" : "%c", *next);
    return g_string_free(g_string_append_c(filter, '"'), FALSE);
}

/* A filter ignores case, and nothing keeps a * at either end from standing for any text. */
static bool filter_picks(const char *test, const char *other)
{
    bool is_open_at_start = *test == '*';
    g_autofree char *middle = g_ascii_strdown(test + is_open_at_start, -1);
    g_autofree char *name = g_ascii_strdown(other, -1);
    if (!g_str_has_suffix(middle, "*"))
        return is_open_at_start ? g_str_has_suffix(name, middle) : strcmp(name, middle) == 0;
    middle[strlen(middle) - 1] = '\0';
    return is_open_at_start ? strstr(name, middle) != NULL : g_str_has_prefix(name, middle);
}

typedef struct {
    GPtrArray *cases;
    char **options;
    int64_t iterations;
    GPtrArray *path;   /* the open test case and sections */
    GPtrArray *owners; /* the test case of each benchmark so far */
    guint first_of_test;
} Listing;

/* `name` is NULL for a test case that failed before any benchmark, and so may hide some. */
static void add_case(Listing *listing, const char *name)
{
    const char *test = listing->path->pdata[0];
    GString *whole = g_string_new(test);
    for (size_t i = 1; i < listing->path->len; i++)
        g_string_append_printf(whole, "/%s", (const char *)listing->path->pdata[i]);
    guint place = 0;
    if (name) {
        g_string_append_printf(whole, "/%s", name);
        g_ptr_array_add(listing->owners, g_strdup(test));
        for (size_t i = 0; i < listing->owners->len; i++)
            place += filter_picks(test, listing->owners->pdata[i]);
    }
    g_autofree char *filter = make_filter(test);
    FrameworkCase *one = framework_add_case(listing->cases, g_string_free(whole, FALSE),
                                            listing->options, NAMES("--reporter=compact", filter));
    one->iterations = listing->iterations;
    one->identity = framework_identity_of(place);
}

static void read_line(Listing *listing, const char *line)
{
    static FixedRegex element = {
        .pattern = "<(?:(TestCase)|(Section)|BenchmarkResults) name=\"([^\"]*+)\""};
    GPtrArray *path = listing->path;
    RegexMatch match;
    if (regex_matches(&element, slice_of(line), &match)) {
        g_autofree char *name = decode_xml(match.groups[3]);
        if (match.groups[1].start) {
            g_ptr_array_set_size(path, 0);
            listing->first_of_test = listing->cases->len;
        }
        if (match.groups[1].start || match.groups[2].start)
            g_ptr_array_add(path, g_steal_pointer(&name));
        else if (path->len > 0)
            add_case(listing, name);
    } else if (path->len > 1 && strstr(line, "</Section>")) {
        g_ptr_array_set_size(path, (int)path->len - 1);
    } else if (path->len > 0 && listing->first_of_test == listing->cases->len &&
               strstr(line, "<OverallResult success=\"false\"")) {
        add_case(listing, NULL);
    }
}

static bool list(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    g_autoptr(GStrvBuilder) tests = g_strv_builder_new();
    g_auto(GStrv) options = choose_options(query->arguments, tests);
    g_strv_builder_add(tests, "--reporter=xml");
    g_auto(GStrv) words = g_strv_builder_end(tests);
    FrameworkQuery own = *query;
    own.arguments = options;
    g_auto(GStrv) lines = framework_ask(
        &own, words[1] ? (const char *const *)words : NAMES(USUAL_TESTS, *words), "</Catch", error);
    g_autoptr(GPtrArray) path = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func(g_free);
    Listing listing = {
        cases, options, query->iterations > 0 ? query->iterations : FRAMEWORK_USUAL_ITERATIONS,
        path,  owners,  0};
    for (char **line = lines; lines && *line; line++)
        read_line(&listing, *line);
    return lines != NULL;
}

const Framework framework_catch2 = {
    .name = "Catch2",
    .recognises = recognises,
    .list = list,
    .job = JOB_CATCH2,
    .if_nothing_counts =
        "the program is static, or the benchmark was not reached when its test case ran alone"};

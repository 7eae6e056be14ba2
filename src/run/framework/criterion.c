/* Criterion.rs. It runs each benchmark as a test, for which it writes no files. */
#include "base/regex.h"
#include "model/table/table.h"
#include "probe/protocol.h"
#include "run/framework/framework.h"

/* With --test or --list, it is an ordinary program. */
static bool recognises(const char *file G_GNUC_UNUSED, Slice content, char *const *arguments)
{
    return !framework_has_argument(arguments, NAMES("--test", "--list", "--help")) &&
           framework_holds_text(content, "Benchmark function must call ", "Bencher::iter");
}

/*
 * Criterion filters by ids, and lists titles. It cuts a long id short, and numbers a title that it
 * has had before.
 */
static char *make_filter(const char *title, GHashTable *titles)
{
    enum { LONGEST_TITLE = 100, SHORTEST_CUT = LONGEST_TITLE - 3 };
    static FixedRegex numbered = {.pattern = "^(.*) #\\d+\\z"};
    RegexMatch match;
    g_autofree char *first =
        regex_matches(&numbered, slice_of(title), &match) ? slice_copy(match.groups[1]) : NULL;
    const char *id = first && g_hash_table_contains(titles, first) ? first : title;
    bool is_cut = g_str_has_suffix(id, "...") && strlen(id) >= SHORTEST_CUT + strlen("...");
    GString *filter = g_string_new("^");
    for (size_t i = 0; i < strlen(id) - (is_cut ? strlen("...") : 0); i++)
        g_string_append_printf(filter, strchr("\\.+*?()|[]{}^$", id[i]) ? "\\%c" : "%c", id[i]);
    return g_string_free(g_string_append(filter, is_cut ? "" : "$"), FALSE);
}

static bool list(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    static FixedRegex listed = {.pattern = "^(.+): bench(?:mark)?\\z"};
    bool has_bench = framework_has_argument(query->arguments, NAMES("--bench"));
    g_auto(GStrv) lines =
        framework_ask(query, NAMES("--list", has_bench ? NULL : "--bench"), NULL, error);
    g_autoptr(GHashTable) titles = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    RegexMatch match;
    for (char **line = lines; lines && *line; line++) {
        if (!regex_matches(&listed, slice_of(*line), &match))
            continue;
        char *title = slice_copy(match.groups[1]);
        char *filter = make_filter(title, titles);
        g_hash_table_add(titles, title);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, filter)) + 1;
        FrameworkCase *one = framework_add_case(cases, title, NULL, NAMES(filter));
        g_hash_table_insert(places, filter, GUINT_TO_POINTER(place));
        one->iterations = query->iterations > 0 ? query->iterations : FRAMEWORK_USUAL_ITERATIONS;
        one->identity = framework_identity_of(place);
    }
    return lines != NULL;
}

const Framework framework_criterion = {
    .name = "Criterion.rs",
    .recognises = recognises,
    .list = list,
    .job = JOB_CRITERION,
    .if_nothing_counts =
        "the program is static, or stripped; set strip = false under [profile.bench]"};

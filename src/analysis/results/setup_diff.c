#include "analysis/results/setup_diff.h"

#include "model/rows/setup.h"
#include "model/tool_kind.h"

#include <math.h>

/* What other paths are taken to explain where the code has changed too. */
enum { MOST_PERCENT_OF_PATHS = 15 };

/* What the probe can explain. docs/comparing.md lists these. */
enum {
    WHOLE_PERCENT = 1,
    PART_PERCENT = 7,
    MISSES_PERCENT = 25,
    LEAST_EVENTS = 1000,
    LEAST_CYCLES = 10000
};

static void add_change(GString *text, const char *what, const char *before, const char *after)
{
    /* An empty value is not known, and so not known to differ. */
    if (*before && *after && strcmp(before, after) != 0)
        g_string_append_printf(text, "%s%s %s -> %s", text->len > 0 ? "; " : "", what, before,
                               after);
}

char *setup_conflicts(const Result *before, const Result *after)
{
    GString *text = g_string_new("");
    g_autofree char *tool_before = tool_counting_model(before->tool);
    g_autofree char *tool_after = tool_counting_model(after->tool);
    add_change(text, "tool", tool_before, tool_after);
    add_change(text, "caches", before->caches, after->caches);
    return g_string_free(text, FALSE);
}

/* The differences, by how much they can explain. */
typedef struct {
    GString *major, *paths;
    bool has_other_folder; /* among the paths, and not only a checkout for the work tree */
    bool has_other_probe;
} Differences;

static void add_phrase(GString *text, const char *phrase)
{
    g_string_append_printf(text, "%s%s", text->len > 0 && *phrase ? "; " : "", phrase);
}

static void add_names_only_in(GString *phrase, char sign, const char *list, const char *other)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    g_auto(GStrv) others = g_strsplit(other, ",", -1);
    for (char **name = names; *name; name++)
        if (!g_strv_contains((const char *const *)others, *name))
            g_string_append_printf(phrase, " %c%s", sign, *name);
}

static void add_extensions(GString *text, const char *before, const char *after)
{
    g_autoptr(GString) phrase = g_string_new("PHP extensions");
    add_names_only_in(phrase, '+', after, before);
    add_names_only_in(phrase, '-', before, after);
    if (phrase->len > strlen("PHP extensions"))
        add_phrase(text, phrase->str);
}

static bool is_path(const char *name)
{
    return g_strv_contains(NAMES(SETUP_FOLDER, SETUP_PROGRAM_FOLDER, SETUP_HOME, SETUP_PROBE_FOLDER,
                                 SETUP_CHECKOUT_LENGTH),
                           name);
}

/* The private seed of 2.0 was recorded only if it was used, and the code decides that. */
static void add_seed(GString *text, const char *before, const char *after)
{
    if (*before && *after)
        add_change(text, SETUP_SEED, before, after);
    else if (!g_str_has_prefix(*before ? before : after, PRIVATE_SEED))
        add_change(text, SETUP_SEED, *before ? before : "(unset)", *after ? after : "(unset)");
}

/* A hash is named only if nothing more telling differs. */
static bool is_told_otherwise(const char *name, const char *told)
{
    return (strcmp(name, SETUP_BUILD) == 0 && strstr(told, "runtime ")) ||
           (strcmp(name, SETUP_LIBC_BUILD) == 0 && strstr(told, "libc ")) ||
           (strcmp(name, SETUP_PHP_INI) == 0 &&
            (strstr(told, "PHP ") || strstr(told, SETUP_PHP_SETTING) || strstr(told, "runtime ")));
}

static void add_entry(Differences *found, const char *name, Setup *old, Setup *new)
{
    const char *before = setup_get(old, name);
    const char *after = setup_get(new, name);
    bool has_both_php = *setup_get(old, SETUP_PHP_INI) && *setup_get(new, SETUP_PHP_INI);
    bool may_be_unset =
        g_ascii_isupper(*name) ||
        g_strv_contains(
            NAMES(SETUP_OPTIONS, SETUP_REQUESTS, SETUP_ITERATIONS, SETUP_PYTHON_COMPILED), name) ||
        (has_both_php && g_str_has_prefix(name, SETUP_PHP_SETTING));
    bool is_of_one_probe = strcmp(name, SETUP_PROBE_FOLDER) == 0 && (!*before || !*after);
    if (strcmp(before, after) == 0 || is_of_one_probe || is_told_otherwise(name, found->major->str))
        return;
    found->has_other_folder |= is_path(name) && strcmp(name, SETUP_CHECKOUT_LENGTH) != 0;
    if (is_path(name))
        add_change(found->paths, name, *before ? before : "(unset)", *after ? after : "(unset)");
    else if (strcmp(name, SETUP_SEED) == 0)
        add_seed(found->major, before, after);
    else if (strcmp(name, SETUP_PHP_EXTENSIONS) == 0 && has_both_php)
        add_extensions(found->major, before, after);
    else if (may_be_unset)
        add_change(found->major, name, *before ? before : "(unset)", *after ? after : "(unset)");
    else
        add_change(found->major, strcmp(name, SETUP_BUILD) == 0 ? "interpreter build" : name,
                   before, after);
}

static void add_entries(Differences *found, const char *before, const char *after)
{
    g_autoptr(Setup) old = setup_unpack(before);
    g_autoptr(Setup) new = setup_unpack(after);
    g_autofree char *both = g_strjoin(" ", before, after, NULL);
    g_autoptr(Setup) all = setup_unpack(both);
    for (GTreeNode *node = g_tree_node_first(all); node; node = g_tree_node_next(node))
        add_entry(found, g_tree_node_key(node), old, new);
}

/* 1.0 recorded no setup. It showed real paths, left threads to race, and set fewer variables. */
static void add_unrecorded(Differences *found, const Result *recorded)
{
    g_autoptr(Setup) setup = setup_unpack(recorded->setup);
    found->has_other_probe = true;
    if (recorded->threads > 1)
        add_phrase(found->major, "one side is from benchcli 1.0, which ran threads differently");
    else if (!*setup_get(setup, SETUP_FOLDER))
        add_phrase(found->paths, "one side is from benchcli 1.0, which showed real paths");
}

static bool differ_only_in_probe(const char *before, const char *after)
{
    const ToolKind *first = tool_kind_find(before);
    const ToolKind *second = tool_kind_find(after);
    return first && second && first != second && first->counts_like == second->counts_like &&
           strcmp(before + strlen(first->name), after + strlen(second->name)) == 0;
}

static Differences find_differences(const Result *before, const Result *after)
{
    Differences found = {g_string_new(""), g_string_new(""), false,
                         differ_only_in_probe(before->tool, after->tool)};
    if (!found.has_other_probe)
        add_change(found.major, "tool", before->tool, after->tool);
    add_change(found.major, "caches", before->caches, after->caches);
    add_change(found.major, "runtime", before->runtime, after->runtime);
    add_change(found.major, "libc", before->libc, after->libc);
    const Result *unrecorded = *before->setup ? after : before;
    if (*before->setup && *after->setup && strcmp(before->setup, after->setup) != 0)
        add_entries(&found, before->setup, after->setup);
    else if (!*before->setup != !*after->setup && *unrecorded->caches && *unrecorded->host &&
             *unrecorded->command)
        add_unrecorded(&found, unrecorded == before ? after : before);
    return found;
}

static GString *list_changes(const Result *before, const Result *after)
{
    Differences found = find_differences(before, after);
    if (differ_only_in_probe(before->tool, after->tool))
        add_change(found.major, "tool", before->tool, after->tool);
    add_phrase(found.major, found.paths->str);
    g_string_free(found.paths, TRUE);
    return found.major;
}

char *setup_changes(const Result *before, const Result *after)
{
    return g_string_free(list_changes(before, after), FALSE);
}

char *setup_remarks(const Result *before, const Result *after)
{
    GString *text = g_string_new("");
    add_change(text, "host", before->host, after->host);
    add_change(text, "the output changed,", before->output_hash, after->output_hash);
    return g_string_free(text, FALSE);
}

char *setup_notes(const Result *before, const Result *after)
{
    GString *text = list_changes(before, after);
    g_autofree char *remarks = setup_remarks(before, after);
    add_phrase(text, remarks);
    return g_string_free(text, FALSE);
}

char *setup_status_change(const Result *before, const Result *after)
{
    g_autoptr(Setup) old = setup_unpack(before->setup);
    g_autoptr(Setup) new = setup_unpack(after->setup);
    GString *text = g_string_new("");
    add_change(text, "HTTP status", setup_get(old, SETUP_HTTP_STATUS),
               setup_get(new, SETUP_HTTP_STATUS));
    return g_string_free(text, FALSE);
}

bool setup_starts_series(const Result *before, const Result *after)
{
    Differences found = find_differences(before, after);
    bool is_new = found.major->len > 0 || found.has_other_folder ||
                  differ_only_in_probe(before->tool, after->tool);
    g_string_free(found.major, TRUE);
    g_string_free(found.paths, TRUE);
    return is_new;
}

SetupEffect setup_effect(const Result *before, const Result *after)
{
    Differences found = find_differences(before, after);
    /* A commit cannot differ from itself. */
    if (revisions_are_same_code(before->revision, after->revision))
        add_change(found.major, "host", before->host, after->host);
    bool has_other_code =
        *before->revision && *after->revision && strcmp(before->revision, after->revision) != 0;
    SetupEffect effect = {found.major->len > 0,
                          found.paths->len == 0 ? 0
                          : has_other_code      ? MOST_PERCENT_OF_PATHS
                                                : HUGE_VAL,
                          found.has_other_probe, *after->phase != '\0'};
    g_string_free(found.major, TRUE);
    g_string_free(found.paths, TRUE);
    return effect;
}

Limit setup_allow_for_probe(Limit limit, MetricId id, SetupEffect effect)
{
    if (id == METRIC_COUNT || !metrics[id].formula)
        return limit;
    bool is_cycles = metrics[id].kind == METRIC_KIND_DERIVED;
    /* Valgrind's events for misses and mispredictions are those with an m in their names. */
    bool is_of_misses = !is_cycles && strchr(metrics[id].formula, 'm');
    double percent = is_of_misses                      ? MISSES_PERCENT
                     : is_cycles || effect.is_of_phase ? PART_PERCENT
                                                       : WHOLE_PERCENT;
    limit.percent = MAX(limit.percent, percent);
    limit.amount = MAX(limit.amount, is_cycles ? LEAST_CYCLES : LEAST_EVENTS);
    return limit;
}

bool revisions_are_same_code(const char *before, const char *after)
{
    return *after && strcmp(before, after) == 0 && !g_str_has_suffix(after, "-dirty");
}

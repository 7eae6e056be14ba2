#include "analysis/results/setup_diff.h"

#include "model/tool_kind.h"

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

static GString *list_changes(const Result *before, const Result *after)
{
    GString *text = g_string_new("");
    add_change(text, "tool", before->tool, after->tool);
    add_change(text, "caches", before->caches, after->caches);
    add_change(text, "runtime", before->runtime, after->runtime);
    add_change(text, "libc", before->libc, after->libc);
    return text;
}

char *setup_changes(const Result *before, const Result *after)
{
    return g_string_free(list_changes(before, after), FALSE);
}

char *setup_notes(const Result *before, const Result *after)
{
    GString *text = list_changes(before, after);
    add_change(text, "host", before->host, after->host);
    add_change(text, "the output changed,", before->output_hash, after->output_hash);
    return g_string_free(text, FALSE);
}

Limit setup_allow_for_probe(Limit limit, const char *metric, const Result *before,
                            const Result *after)
{
    const ToolKind *first = tool_kind_find(before->tool);
    const ToolKind *second = tool_kind_find(after->tool);
    MetricId id = metric_find(metric);
    if (!first || !second || first == second || first->counts_like != second->counts_like ||
        id == METRIC_COUNT || !metrics[id].formula)
        return limit;
    bool is_cycles = metrics[id].kind == METRIC_KIND_DERIVED;
    /* Valgrind's events for misses and mispredictions are those with an m in their names. */
    bool is_of_misses = !is_cycles && strchr(metrics[id].formula, 'm');
    double percent = is_of_misses                 ? MISSES_PERCENT
                     : is_cycles || *after->phase ? PART_PERCENT
                                                  : WHOLE_PERCENT;
    limit.percent = MAX(limit.percent, percent);
    limit.amount = MAX(limit.amount, is_cycles ? LEAST_CYCLES : LEAST_EVENTS);
    return limit;
}

#include "cli/change_flames.h"

#include "analysis/profile/flame.h"
#include "base/output.h"
#include "model/profile/stacks.h"
#include "parse/callgrind.h"
#include "render/flame/flame.h"

enum { NAME_BYTES = 100 };

const Option flames_options[] = {
    {KEY_flames, 0, "DIR", "write a flame graph of each regression to this folder"},
    {0},
};

static Profile *load(const char *path, const char *phase)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile =
        callgrind_load_one(path, PROFILE_CALLS | PROFILE_AND_STACKS, &error);
    return profile && (!*phase || stacks_keep_phase(profile, phase, &error))
               ? g_steal_pointer(&profile)
               : NULL;
}

static FlameGraph *draw_phase(const char *before, const char *after, const char *metric,
                              const char *phase, const char *subtitle)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) old = load(before, phase);
    g_autoptr(Profile) new = old ? load(after, phase) : NULL;
    return new ? flame_build(old, new, metric, subtitle, &error) : NULL;
}

/* A profile of an interpreter's C functions does not say which of them are the script's work. */
FlameGraph *change_flame_draw(const char *before, const char *after, const char *metric,
                              const char *phase)
{
    FlameGraph *graph = draw_phase(before, after, metric, phase, *phase ? phase : NULL);
    return !graph && strcmp(phase, PHASE_OF_SCRIPT) == 0
               ? draw_phase(before, after, metric, "", "with the interpreter's start-up")
               : graph;
}

static const char *find_profile(const Results *rows, const char *benchmark)
{
    for (size_t i = 0; i < rows->len; i++) {
        const Result *row = rows->pdata[i];
        if (*row->profile && strcmp(row->benchmark, benchmark) == 0)
            return row->profile;
    }
    return "";
}

static FlameGraph *draw(const Outcome *outcome, const Change *change, const Results *before,
                        const Results *after)
{
    const Result *row = outcome->after;
    const Timing *timing = outcome->timing;
    if (metric_find(change->metric) == METRIC_time_us && timing && timing->event)
        return change_flame_draw(timing->profiles[SIDE_BEFORE], timing->profiles[SIDE_AFTER],
                                 timing->event, timing_is_of_waiting(timing) ? row->phase : "");
    return change_flame_draw(find_profile(before, row->benchmark),
                             find_profile(after, row->benchmark), change->metric, row->phase);
}

/* Two names may be the same once they are fit for a file. */
static char *choose_path(const char *folder, const char *benchmark, GHashTable *paths)
{
    g_autofree char *name = g_strcanon(g_strndup(benchmark, NAME_BYTES),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
    char *path = g_strdup_printf("%s/%s.svg", folder, name);
    for (unsigned number = 2; g_hash_table_contains(paths, path); number++) {
        g_free(path);
        path = g_strdup_printf("%s/%s-%u.svg", folder, name, number);
    }
    g_hash_table_add(paths, path);
    return path;
}

static bool write_graph(const FlameGraph *graph, const char *path, GError **error)
{
    g_autoptr(Output) output =
        output_may_replace(path, flame_is_svg, "a flame graph of benchcli's", error)
            ? output_open(path, error)
            : NULL;
    if (output)
        flame_write_svg(output_stream(output), graph);
    return output && output_commit(output, error);
}

bool change_flames_write(const Settings *settings, const Comparison *comparison,
                         const Results *before, const Results *after, GError **error)
{
    const char *folder = settings_text(settings, KEY_flames, NULL);
    if (!folder || comparison->regressed == 0)
        return true;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set_errno(error, "cannot make %s", folder);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) outcomes = comparison_main_outcomes(comparison);
    for (size_t i = 0; i < outcomes->len; i++) {
        const Outcome *outcome = outcomes->pdata[i];
        const Change *change = outcome_main_change(outcome);
        g_autoptr(FlameGraph) graph =
            change->verdict == VERDICT_REGRESSION ? draw(outcome, change, before, after) : NULL;
        if (graph &&
            !write_graph(graph, choose_path(folder, outcome->after->benchmark, paths), error))
            return false;
    }
    return true;
}

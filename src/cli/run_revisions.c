#include "cli/run_revisions.h"

#include "cli/commit_history.h"
#include "cli/console.h"
#include "cli/runner.h"
#include "workflow/backfill.h"

#include <unistd.h>

static bool refuse(const Settings *settings, const SettingKey *keys, const char *reason,
                   GError **error)
{
    for (; *keys != KEY_NONE; keys++)
        if (settings_find(settings, *keys))
            return error_set(error, "--%s %s", setting_name(*keys), reason);
    return true;
}

bool run_revisions_check_unused(const Settings *settings, GError **error)
{
    return refuse(
        settings,
        (SettingKey[]){KEY_every, KEY_build, KEY_copy, KEY_incremental, KEY_fresh, KEY_NONE},
        "needs --revisions; a plain run measures the work tree as you have built it", error);
}

typedef struct {
    const Settings *settings;
    MeasuredCommits *measured;
    const char *tree;
    Results *saved;
} Destination;

static bool save(const Commit *commit, const Results *rows, void *context, GError **error)
{
    const Destination *to = context;
    return commit_history_append(to->settings, to->measured, to->tree, commit, rows, to->saved,
                                 error);
}

static void print_summary(const Results *rows, BackfillTotals totals, Renderer *render)
{
    g_autoptr(Report) report = report_new();
    g_ptr_array_add(report->data, results_table(rows));
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "Measured %zu commit%s", totals.saved_count,
                    number_plural(totals.saved_count));
    if (totals.known_count > 0)
        g_string_append_printf(text, "; the history had %zu already", totals.known_count);
    if (totals.unbuilt_count > 0)
        g_string_append_printf(text, "; %zu did not build", totals.unbuilt_count);
    report_add_note(report, "%s. benchcli trend shows what changed.", text->str);
    console_print(render, report);
}

static bool check_options(const Settings *settings, int64_t *every, GError **error)
{
    if (strcmp(settings_text(settings, KEY_output, "-"), "-") == 0)
        return error_set(error, "--revisions needs a history to append to; give -o FILE");
    return refuse(settings,
                  (SettingKey[]){KEY_baseline, KEY_revision, KEY_phase_log, KEY_list, KEY_NONE},
                  "does not go with --revisions", error) &&
           settings_number(settings, KEY_every, 1, INT32_MAX, every, error);
}

ExitCode run_revisions(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    const Setting *range = settings_find(settings, KEY_revisions);
    int64_t every = 1;
    Renderer *render = console_renderer(settings, render_text, error);
    g_autofree char *tree =
        render && check_options(settings, &every, error) ? project_find_tree(error) : NULL;
    g_autoptr(GPtrArray) all = tree ? commits_list(tree, range->value, error) : NULL;
    if (!all || (all->len == 0 &&
                 !setting_reject(range, error,
                                 "has no commits; name the older one first, as in v1.0..main")))
        return EXIT_ERROR;
    g_autoptr(RevisionRunner) runner = revision_runner_new(
        runner_on_console(arguments), tree,
        (TargetWords){arguments->operands, arguments->trailing, arguments->settings}, true, error);
    g_autoptr(MeasuredCommits) measured = runner ? commit_history_read(runner->gate, error) : NULL;
    g_autoptr(Results) rows = results_new();
    BackfillRequest request = {all, (size_t)every, measured, save,
                               &(Destination){settings, measured, tree, rows}};
    BackfillTotals totals;
    if (!measured || !backfill_run(runner, &request, &totals, error))
        return EXIT_ERROR;
    /* Cron mails whatever is printed. */
    if (isatty(STDOUT_FILENO) || settings_find(settings, KEY_format))
        print_summary(rows, totals, render);
    return totals.has_failure ? EXIT_BENCHMARK_FAILED : EXIT_DONE;
}

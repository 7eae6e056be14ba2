#include "cli/run_revisions.h"

#include "cli/commit_history.h"
#include "cli/console.h"
#include "cli/revision_runner.h"
#include "model/rows/revision.h"

#include <unistd.h>

typedef struct {
    const RevisionRunner *runner;
    MeasuredCommits *measured;
    const Commit *commit; /* that is being measured */
    Results *rows;        /* all that were saved */
    size_t saved_count, unbuilt_count;
    bool has_failure, has_match;
} Backfill;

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

static bool is_missing(const char *benchmark, void *context)
{
    const Backfill *backfill = context;
    return !measured_commits_has(backfill->measured, backfill->commit->revision, benchmark);
}

static bool wants_none(const char *benchmark G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return false;
}

/* Counted from the oldest, so that the same are picked once the range has grown. Borrows the
 * commits. */
static GPtrArray *thin_out(const GPtrArray *commits, size_t every)
{
    GPtrArray *kept = g_ptr_array_new();
    for (size_t i = 0; i < commits->len; i++)
        if (i % every == 0 || i + 1 == commits->len)
            g_ptr_array_add(kept, commits->pdata[i]);
    return kept;
}

static bool has_all(const Backfill *backfill, const GPtrArray *targets, const char *revision)
{
    for (size_t i = 0; i < targets->len; i++)
        if (!measured_commits_has(backfill->measured, revision,
                                  ((const Target *)targets->pdata[i])->name))
            return false;
    return targets->len > 0;
}

/* A framework's benchmarks are known only after a build, so for them the newest commit is built. */
static bool drop_measured(const Backfill *backfill, GPtrArray *commits, GError **error)
{
    const RevisionRunner *runner = backfill->runner;
    bool has_any = false;
    for (size_t i = 0; i < commits->len; i++)
        has_any |= measured_commits_has(backfill->measured,
                                        ((const Commit *)commits->pdata[i])->revision, NULL);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_autoptr(RevisionRun) newest = NULL;
    runner_select(runner->project->files, runner->gate->filter, runner->shard, targets);
    if (has_any && !has_all(backfill, targets, NULL)) {
        if (!(newest = revision_run(runner,
                                    &(RevisionRequest){{.commit = commits->pdata[commits->len - 1]},
                                                       .wants = wants_none},
                                    error)))
            return false;
        g_ptr_array_set_size(targets, 0);
        runner_select(newest->prepared.targets, runner->gate->filter, runner->shard, targets);
    }
    guint kept = 0;
    for (size_t i = 0; i < commits->len; i++)
        if (!has_all(backfill, targets, ((const Commit *)commits->pdata[i])->revision))
            commits->pdata[kept++] = commits->pdata[i];
    g_ptr_array_set_size(commits, (int)kept);
    return true;
}

/* A commit with no counts at all gets no rows, so that it is tried again once the build is mended.
 */
static bool measure_commit(Backfill *backfill, GError **error)
{
    g_autoptr(RevisionRun) run = revision_run(
        backfill->runner,
        &(RevisionRequest){{.commit = backfill->commit}, .wants = is_missing, .context = backfill},
        error);
    if (!run)
        return false;
    g_autoptr(Results) rows = g_ptr_array_new();
    size_t ok_count = 0;
    for (size_t i = 0; i < run->rows->len; i++) {
        Result *row = run->rows->pdata[i];
        if (!g_hash_table_contains(run->absent, row->benchmark))
            g_ptr_array_add(rows, row);
        ok_count += row->status == STATUS_OK;
    }
    bool is_unbuilt = run->prepared.failures->len > 0;
    const char *name = revision_for_people(backfill->commit->revision);
    if (rows->len > 0 || is_unbuilt)
        revision_print_lines(name, is_unbuilt ? run->prepared.failures : run->messages);
    if (ok_count == 0 && rows->len > 0 && !backfill->has_failure)
        revision_runner_hint_at_ignored(backfill->runner, run->revision.checkout);
    backfill->unbuilt_count += is_unbuilt;
    backfill->has_failure |= is_unbuilt || ok_count < rows->len;
    backfill->has_match |= run->has_match && (rows->len > 0 || run->rows->len == 0);
    backfill->saved_count += ok_count > 0;
    const RevisionRunner *runner = backfill->runner;
    return ok_count == 0 || commit_history_append(runner->arguments->settings, backfill->measured,
                                                  runner->project->tree, backfill->commit, rows,
                                                  backfill->rows, error);
}

static bool measure_all(Backfill *backfill, const GPtrArray *commits, GError **error)
{
    int64_t started_us = g_get_monotonic_time();
    for (size_t i = 0; i < commits->len; i++) {
        backfill->commit = commits->pdata[i];
        g_autofree char *left =
            console_time_left(g_get_monotonic_time() - started_us, i, commits->len);
        g_autofree char *stage = g_strdup_printf("commit %zu of %u%s: ", i + 1, commits->len, left);
        console_set_stage(stage);
        if (!measure_commit(backfill, error))
            return false;
    }
    if (commits->len == 0 || backfill->has_match || backfill->has_failure)
        return true;
    return error_set(error, "none of these commits has such a benchmark; check its name and "
                            "--filter, or give --build or --copy");
}

static void print_summary(const Backfill *backfill, size_t known_count, Renderer *render)
{
    g_autoptr(Report) report = report_new();
    g_ptr_array_add(report->data, results_table(backfill->rows));
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "Measured %zu commit%s", backfill->saved_count,
                    number_plural(backfill->saved_count));
    if (known_count > 0)
        g_string_append_printf(text, "; the history had %zu already", known_count);
    if (backfill->unbuilt_count > 0)
        g_string_append_printf(text, "; %zu did not build", backfill->unbuilt_count);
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
    g_autoptr(RevisionRunner) runner =
        revision_runner_new(arguments, tree, arguments->operands, true, error);
    g_autoptr(MeasuredCommits) measured = runner ? commit_history_read(runner->gate, error) : NULL;
    g_autoptr(Results) rows = results_new();
    g_autoptr(GPtrArray) commits = thin_out(all, (size_t)every);
    size_t wanted_count = commits->len;
    Backfill backfill = {runner, measured, .rows = rows};
    if (!measured || !drop_measured(&backfill, commits, error))
        return EXIT_ERROR;
    backfill.has_match = commits->len < wanted_count;
    if (!measure_all(&backfill, commits, error))
        return EXIT_ERROR;
    /* Cron mails whatever is printed. */
    if (isatty(STDOUT_FILENO) || settings_find(settings, KEY_format))
        print_summary(&backfill, wanted_count - commits->len, render);
    return backfill.has_failure ? EXIT_BENCHMARK_FAILED : EXIT_DONE;
}

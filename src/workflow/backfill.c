#include "workflow/backfill.h"

#include "model/rows/revision.h"
#include "workflow/revision_failures.h"

typedef struct {
    const RevisionRunner *runner;
    const BackfillRequest *request;
    BackfillTotals *totals;
    const Commit *commit; /* that is being measured */
    bool has_match;
} Backfill;

static bool is_missing(const char *benchmark, void *context)
{
    const Backfill *backfill = context;
    return !measured_commits_has(backfill->request->measured, backfill->commit->revision,
                                 benchmark);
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
        if (!measured_commits_has(backfill->request->measured, revision,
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
        has_any |= measured_commits_has(backfill->request->measured,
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

/* A row for each benchmark of the nearest commit that has any, or else of the work tree. */
static Results *make_unbuilt_rows(const Backfill *backfill)
{
    const RevisionRunner *runner = backfill->runner;
    const GPtrArray *commits = backfill->request->commits;
    g_autoptr(GList) names = NULL;
    for (size_t i = commits->len; !names && i-- > 0;)
        names = measured_commits_list(backfill->request->measured,
                                      ((const Commit *)commits->pdata[i])->revision);
    for (size_t i = names ? 0 : runner->project->files->len; i-- > 0;)
        names = g_list_prepend(names, ((const Target *)runner->project->files->pdata[i])->name);
    Results *rows = results_new();
    Result row = result_blank();
    row.status = STATUS_UNBUILT;
    row.revision = backfill->commit->revision;
    row.label = settings_text(runner->gate->settings, KEY_label, "");
    row.host = settings_text(runner->gate->settings, KEY_host, g_get_host_name());
    for (const GList *name = names; name; name = name->next)
        if (regex_filter_keeps(runner->gate->filter, row.benchmark = name->data) &&
            shard_holds(runner->shard, row.benchmark))
            g_ptr_array_add(rows, result_copy(&row));
    return rows;
}

/* Of the commits with no counts, only the newest gets rows, so that a report can tell of it. */
static bool save_failure(const Backfill *backfill, const Results *rows, bool is_unbuilt,
                         GError **error)
{
    const BackfillRequest *request = backfill->request;
    if (backfill->commit != request->commits->pdata[request->commits->len - 1] ||
        measured_commits_has_rows(request->measured, backfill->commit->revision) ||
        !measured_commits_has(request->measured, NULL, NULL))
        return true;
    g_autoptr(Results) unbuilt = is_unbuilt ? make_unbuilt_rows(backfill) : NULL;
    rows = unbuilt ? unbuilt : rows;
    return rows->len == 0 || request->save(backfill->commit, rows, request->context, error);
}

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
        revision_tell_lines(backfill->runner, name,
                            is_unbuilt ? run->prepared.failures : run->messages);
    if (ok_count == 0 && rows->len > 0 && !backfill->totals->has_failure)
        revision_hint_at_ignored(backfill->runner, run->revision.checkout);
    backfill->totals->unbuilt_count += is_unbuilt;
    backfill->totals->has_failure |= is_unbuilt || ok_count < rows->len;
    backfill->has_match |= run->has_match && (rows->len > 0 || run->rows->len == 0);
    backfill->totals->saved_count += ok_count > 0;
    return ok_count == 0
               ? save_failure(backfill, rows, is_unbuilt, error)
               : backfill->request->save(backfill->commit, rows, backfill->request->context, error);
}

static bool measure_all(Backfill *backfill, const GPtrArray *commits, GError **error)
{
    int64_t started_us = g_get_monotonic_time();
    for (size_t i = 0; i < commits->len; i++) {
        backfill->commit = commits->pdata[i];
        g_autofree char *left =
            progress_time_left(g_get_monotonic_time() - started_us, i, commits->len);
        g_autofree char *stage = g_strdup_printf("commit %zu of %u%s: ", i + 1, commits->len, left);
        backfill->runner->base.observer->set_stage(stage);
        if (!measure_commit(backfill, error))
            return false;
    }
    if (commits->len == 0 || backfill->has_match || backfill->totals->has_failure)
        return true;
    return error_set(error, "none of these commits has such a benchmark; check its name and "
                            "--filter, or give --build or --copy");
}

bool backfill_run(const RevisionRunner *runner, const BackfillRequest *request,
                  BackfillTotals *totals, GError **error)
{
    g_autoptr(GPtrArray) commits = thin_out(request->commits, request->every);
    size_t wanted_count = commits->len;
    Backfill backfill = {runner, request, .totals = totals};
    if (!drop_measured(&backfill, commits, error))
        return false;
    *totals = (BackfillTotals){.known_count = wanted_count - commits->len};
    backfill.has_match = totals->known_count > 0;
    return measure_all(&backfill, commits, error);
}

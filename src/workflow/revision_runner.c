#include "workflow/revision_runner.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "run/git/folder_tree.h"
#include "run/revision/relocate.h"
#include "store/kept_profiles.h"

RevisionRunner *revision_runner_new(Runner base, const char *tree, TargetWords words,
                                    bool copies_new_scripts, GError **error)
{
    const Settings *settings = words.options;
    g_autoptr(RevisionRunner) runner = g_new(RevisionRunner, 1);
    *runner =
        (RevisionRunner){base, .gate = gate_new(settings, error),
                         .warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (!runner->gate || !shard_read(settings, &runner->shard, error) ||
        !runner_read_jobs(&runner->base, settings, error))
        return NULL;
    if (!interrupt_watch(base.interrupt, error) ||
        !(runner->project = project_open(tree, words, copies_new_scripts, error)) ||
        !gate_add_targets(runner->gate, runner->project->files, error))
        return NULL;
    runner->scratch = g_build_filename(runner->project->checkouts->home, "profiles", NULL);
    folder_remove(runner->scratch);
    return g_steal_pointer(&runner);
}

void revision_runner_free(RevisionRunner *runner)
{
    if (!runner)
        return;
    runner->base.observer->progress("");
    runner->base.observer->set_stage("");
    if (runner->scratch)
        folder_remove(runner->scratch);
    g_free(runner->scratch);
    project_free(runner->project);
    gate_free(runner->gate);
    g_hash_table_unref(runner->warnings);
    g_free(runner);
}

static void show_build_output(Slice bytes, void *context)
{
    const Runner *runner = context;
    if (runner->shows_output) {
        runner->observer->output(bytes);
        return;
    }
    bytes = slice_trim(bytes);
    const char *newline = memrchr(bytes.start, '\n', bytes.length);
    g_autofree char *last =
        text_excerpt(newline ? slice_between(newline + 1, bytes.start + bytes.length) : bytes);
    g_autofree char *line = g_strconcat("building: ", last, NULL);
    runner->observer->progress(line);
}

typedef struct {
    CheckoutPaths checkout;
    RevisionRun *run;
    Results *rows;
} Collector;

static void restore_profile(CheckoutPaths checkout, Profile *profile)
{
    g_autoptr(GHashTable) renamed = g_hash_table_new(NULL, NULL);
    for (StringId id = 0; id < string_pool_count(profile->strings); id++) {
        const char *old = profile_text(profile, id);
        if (!strstr(old, checkout.folder))
            continue;
        g_autofree char *text = checkout_paths_restore(checkout, old);
        string_pool_rename(profile->strings, id, text);
        g_hash_table_insert(renamed, (void *)old, (void *)profile_text(profile, id));
    }
    if (profile->data)
        data_misses_rename_files(profile->data, renamed);
    text_replace(&profile->command, checkout_paths_restore(checkout, profile->command));
}

static char *keep_profile(CheckoutPaths checkout, Profile *profile, const char *folder,
                          const char *benchmark, GError **error)
{
    restore_profile(checkout, profile);
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    return kept_profile_save(profile, absolute, timestamp_now(), benchmark, error);
}

char *revision_run_keep_profile(const RevisionRunner *runner, const RevisionRun *run,
                                Profile *profile, const char *benchmark, GError **error)
{
    return kept_profiles_prepare_folder(runner->scratch, error)
               ? keep_profile(project_paths(runner->project, run->revision.checkout), profile,
                              runner->scratch, benchmark, error)
               : NULL;
}

static void free_facts(void *facts)
{
    g_free(((RunFacts *)facts)->used_files);
    g_free(facts);
}

static void add_facts(RevisionRun *run, const Measurement *measurement)
{
    const char *name = measurement->benchmark->blank_row->benchmark;
    RunFacts *facts = g_hash_table_lookup(run->facts, name);
    if (!facts) {
        facts =
            g_memdup2(&(RunFacts){.used_files = g_strdup(measurement->used_files)}, sizeof *facts);
        g_hash_table_insert(run->facts, (void *)name, facts);
    }
    facts->talks_to_server |= measurement->talks_to_server;
    facts->reaches_work_tree |= measurement->reaches_work_tree;
    facts->had_compiled_files |= measurement->had_compiled_files;
    facts->spent_us += measurement->spent_us;
}

const RunFacts *revision_run_facts(const RevisionRun *run, const char *benchmark)
{
    return g_hash_table_lookup(run->facts, benchmark);
}

static bool collect(Measurement *measurement, void *context, GError **error)
{
    const Collector *collector = context;
    const Target *target = measurement->benchmark->target;
    bool is_absent = measurement->benchmark->plan && !target->problem && target->file &&
                     !g_file_test(target->file, G_FILE_TEST_EXISTS);
    if (is_absent)
        g_hash_table_add(collector->run->absent, target->name);
    add_facts(collector->run, measurement);
    bool is_first = collector->rows == collector->run->rows;
    for (size_t i = 0; is_first && !is_absent && i < measurement->messages->len; i++)
        g_ptr_array_add(
            collector->run->messages,
            checkout_paths_restore(collector->checkout, measurement->messages->pdata[i]));
    g_autofree char *profile = NULL;
    if (measurement->profile &&
        !(profile = keep_profile(collector->checkout, measurement->profile,
                                 measurement->benchmark->profile_folder,
                                 measurement->benchmark->blank_row->benchmark, error)))
        return false;
    for (size_t i = 0; i < measurement->rows->len; i++) {
        Result row = *(const Result *)measurement->rows->pdata[i];
        g_autofree char *command = checkout_paths_restore(collector->checkout, row.command);
        row.command = command;
        row.profile = i == 0 && profile ? profile : "";
        g_ptr_array_add(collector->rows, result_copy(&row));
    }
    return true;
}

static Plan *make_plan(const RevisionRunner *runner, const RevisionRequest *request,
                       RevisionRun *run, GError **error)
{
    g_autoptr(GPtrArray) selected = g_ptr_array_new();
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    run->has_match =
        runner_select(run->prepared.targets, runner->gate->filter, runner->shard, selected);
    for (size_t i = 0; i < selected->len; i++) {
        Target *target = selected->pdata[i];
        if (request->wants && !request->wants(target->name, request->context))
            continue;
        if (request->profiles)
            settings_add(target->settings, KEY_profiles, request->profiles, "");
        g_ptr_array_add(wanted, target);
    }
    return plan_new(wanted, PLAN_ROWS, error);
}

static bool run_round(const RevisionRunner *runner, RevisionRun *run, Round round, Results *rows,
                      GError **error)
{
    relocate_environment(runner->project, run->revision.checkout);
    Collector collector = {project_paths(runner->project, run->revision.checkout), run, rows};
    return runner_run_round(&runner->base, round, collect, &collector, error);
}

static void tell_warnings(const RevisionRunner *runner, const RevisionRun *run)
{
    for (size_t i = 0; i < run->plan->warnings->len; i++) {
        char *warning = checkout_paths_restore(
            project_paths(runner->project, run->revision.checkout), run->plan->warnings->pdata[i]);
        if (g_hash_table_add(runner->warnings, warning))
            runner->base.observer->message(warning);
    }
}

RevisionRun *revision_run(const RevisionRunner *runner, const RevisionRequest *request,
                          GError **error)
{
    g_autoptr(RevisionRun) run = g_new(RevisionRun, 1);
    *run = (RevisionRun){request->revision, .rows = results_new(),
                         .messages = g_ptr_array_new_with_free_func(g_free),
                         .absent = g_hash_table_new(g_str_hash, g_str_equal),
                         .facts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_facts)};
    BuildWatch watch = {runner->base.interrupt, show_build_output, (void *)&runner->base};
    runner->base.observer->progress(*runner->project->recipe ? "building" : "checking out");
    bool is_ready =
        revision_prepare(runner->project, request->revision, &watch, &run->prepared, error);
    /* Ctrl-C also ends git, which is no error of its own. */
    if (runner->base.interrupt->signal != 0)
        g_clear_error(error);
    if (!is_ready || !(run->plan = make_plan(runner, request, run, error)))
        return NULL;
    tell_warnings(runner, run);
    bool is_whole = run_round(runner, run, (Round){run->plan->benchmarks, 0}, run->rows, error);
    return is_whole ? g_steal_pointer(&run) : NULL;
}

void revision_run_free(RevisionRun *run)
{
    if (!run)
        return;
    plan_free(run->plan);
    g_hash_table_unref(run->absent);
    g_hash_table_unref(run->facts);
    prepared_revision_clear(&run->prepared);
    g_ptr_array_unref(run->rows);
    g_ptr_array_unref(run->messages);
    g_free(run);
}

Results *revision_run_again(const RevisionRunner *runner, RevisionRun *run, GHashTable *names,
                            GError **error)
{
    g_autoptr(GPtrArray) benchmarks = g_ptr_array_new();
    for (size_t i = 0; i < run->plan->benchmarks->len; i++) {
        Benchmark *benchmark = run->plan->benchmarks->pdata[i];
        if (g_hash_table_contains(names, benchmark->blank_row->benchmark))
            g_ptr_array_add(benchmarks, benchmark);
    }
    g_autoptr(Results) rows = results_new();
    return run_round(runner, run, (Round){benchmarks, 1}, rows, error) ? g_steal_pointer(&rows)
                                                                       : NULL;
}

void revision_run_replace_rows(RevisionRun *run, const Results *rows)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < rows->len; i++)
        g_hash_table_add(names, (void *)((const Result *)rows->pdata[i])->benchmark);
    for (guint i = run->rows->len; i-- > 0;)
        if (g_hash_table_contains(names, ((const Result *)run->rows->pdata[i])->benchmark))
            g_ptr_array_remove_index(run->rows, i);
    g_ptr_array_extend(run->rows, (Results *)rows, result_copy_item, NULL);
}

bool revision_runs_talk_to_server(RevisionRun *const sides[SIDE_COUNT], const char *benchmark)
{
    return revision_run_facts(sides[SIDE_BEFORE], benchmark)->talks_to_server ||
           revision_run_facts(sides[SIDE_AFTER], benchmark)->talks_to_server;
}

#include "workflow/time_sides.h"

#include "analysis/results/sample.h"
#include "run/git/folder_tree.h"
#include "run/revision/relocate.h"
#include "workflow/paired_pool.h"
#include "workflow/time_causes.h"

#include <math.h>

/* A mark takes time of its own, so phases are timed only if they have the same few on both sides.
 */
enum { MOST_CALLS = 1000 };

/* A run that valgrind has ended needs no longer without it, unless it hangs. */
enum { TIMEOUT_FACTOR = 10, LEAST_TIMEOUT_US = 60 * G_USEC_PER_SEC };

typedef struct {
    const RevisionRunner *runner;
    TimingRequest request;
    Timings *timings;
    GHashTable *samples[SIDE_COUNT]; /* from a benchmark to its samples, the whole run's first */
    GHashTable *counted[SIDE_COUNT]; /* from a benchmark's name to it */
    GHashTable *outcomes;            /* from a benchmark to those of its counts alone */
    GPtrArray *jobs;                 /* of PairedRuns */
    char *compiled_files;            /* a folder for Python's */
} Timer;

static bool wants_timing(const Benchmark *benchmark)
{
    const Settings *settings = benchmark->target->settings;
    return !settings_flag(settings, KEY_no_timing) &&
           (!settings_find(settings, KEY_timing) || settings_flag(settings, KEY_timing));
}

char *timing_digest_files(const RevisionRun *run)
{
    g_autoptr(GString) all = g_string_new("");
    for (size_t i = 0; i < run->plan->benchmarks->len; i++) {
        const Benchmark *benchmark = run->plan->benchmarks->pdata[i];
        const RunFacts *facts = revision_run_facts(run, benchmark->blank_row->benchmark);
        if (!wants_timing(benchmark))
            continue;
        if (!facts->used_files || facts->talks_to_server)
            return NULL;
        g_string_append(all, facts->used_files);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, -1);
}

static GHashTable *lists_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *find_list(GHashTable *lists, const char *benchmark)
{
    if (!g_hash_table_contains(lists, benchmark))
        g_hash_table_insert(lists, (void *)benchmark, g_ptr_array_new());
    return g_hash_table_lookup(lists, benchmark);
}

static void add_note(const Timer *timer, const char *benchmark, const char *text, const char *more)
{
    g_ptr_array_add(timer->timings->notes, g_strconcat(benchmark, text, more, ".", NULL));
}

static const Results *find_sample(const GPtrArray *samples, const char *phase)
{
    for (size_t i = 0; i < samples->len; i++)
        if (strcmp(sample_first(samples->pdata[i])->phase, phase) == 0)
            return samples->pdata[i];
    return NULL;
}

static bool has_few_equal_calls(const GPtrArray *before, const GPtrArray *after)
{
    int64_t total = 0;
    for (size_t i = 1; i < after->len && total <= MOST_CALLS; i++) {
        const Result *row = sample_first(after->pdata[i]);
        const Results *earlier = find_sample(before, row->phase);
        if (row->is_function)
            continue;
        if (!earlier || sample_first(earlier)->counts.calls != row->counts.calls)
            return false;
        total += row->counts.calls;
    }
    return total <= MOST_CALLS && before->len == after->len;
}

static void add_part(const Timer *timer, PairedRuns *job, const char *phase, bool is_marked)
{
    TimedPart part = {{job->name, phase,
                       limits_find_for_clock(timer->runner->gate->limits, job->name), .scale = 1},
                      .claimed_cycles = (double)NAN,
                      is_marked};
    const GPtrArray *outcomes = find_list(timer->outcomes, job->name);
    for (size_t i = 0; i < outcomes->len; i++) {
        const Outcome *outcome = outcomes->pdata[i];
        Accusations own =
            strcmp(outcome->after->phase, phase) == 0 ? outcome_accusations(outcome) : 0;
        job->accusations |= own;
        if (own & ACCUSED_OF_WORK)
            part.claimed_cycles = outcome->claimed_cycles;
    }
    g_array_append_val(job->parts, part);
}

/* As in real use, Python is to compile each module once, though in no folder of the user's. */
static void keep_compiled_files(const Timer *timer, char ***environment)
{
    if (!g_environ_getenv(*environment, "PYTHONDONTWRITEBYTECODE"))
        return;
    *environment = g_environ_unsetenv(*environment, "PYTHONDONTWRITEBYTECODE");
    *environment =
        g_environ_setenv(*environment, "PYTHONPYCACHEPREFIX", timer->compiled_files, TRUE);
}

static void add_parts(const Timer *timer, PairedRuns *job)
{
    const GPtrArray *before = find_list(timer->samples[SIDE_BEFORE], job->name);
    const GPtrArray *after = find_list(timer->samples[SIDE_AFTER], job->name);
    for (size_t i = 0; i < after->len && i <= MOST_CALLS; i++) {
        const Result *row = sample_first(after->pdata[i]);
        if (gate_find_request_part(row) != REQUESTS_WITH_COLD && find_sample(before, row->phase))
            add_part(timer, job, row->phase, *row->phase && !row->is_function);
    }
    if (*sample_first(after->pdata[0])->script)
        add_part(timer, job, PHASE_OF_SCRIPT, false);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Benchmark *counted = g_hash_table_lookup(timer->counted[side], job->name);
        job->sides[side]->tool->wants_phases = counted->tool->wants_phases && !counted->framework &&
                                               job->needs_pairs &&
                                               has_few_equal_calls(before, after);
        if (job->needs_pairs &&
            revision_run_facts(timer->request.sides[side], job->name)->had_compiled_files)
            keep_compiled_files(timer, &job->sides[side]->environment);
        if (job->sides[side]->timeout_us == 0)
            job->sides[side]->timeout_us = LEAST_TIMEOUT_US + TIMEOUT_FACTOR * job->budget_us;
    }
}

/* The checkout's path alone moves a script's misses by a few. */
static bool has_same_work(const GPtrArray *outcomes)
{
    for (size_t i = 0; i < outcomes->len; i++) {
        const Outcome *outcome = outcomes->pdata[i];
        if (outcome->before->counts.instruction != outcome->after->counts.instruction ||
            outcome_main_change(outcome))
            return false;
    }
    return true;
}

static bool has_same_time(const Timer *timer, const char *name)
{
    const RunFacts *before = revision_run_facts(timer->request.sides[SIDE_BEFORE], name);
    const RunFacts *after = revision_run_facts(timer->request.sides[SIDE_AFTER], name);
    return has_same_work(find_list(timer->outcomes, name)) &&
           !revision_runs_talk_to_server(timer->request.sides, name) && before->used_files &&
           g_strcmp0(before->used_files, after->used_files) == 0;
}

static bool is_ok_on_both_sides(const Timer *timer, const char *name)
{
    bool is_ok = true;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const GPtrArray *samples = find_list(timer->samples[side], name);
        is_ok &= samples->len > 0 && sample_status(samples->pdata[0]) == STATUS_OK;
    }
    return is_ok;
}

/* Sets the job's fault if it cannot be timed. */
static void set_up(const Timer *timer, PairedRuns *job)
{
    const RevisionRunner *runner = timer->runner;
    if (timer->request.unrepeatable &&
        g_hash_table_contains(timer->request.unrepeatable, job->name))
        job->fault = g_strdup(
            "its first run differs from later ones; undo what it leaves in a prepare step");
    for (Side side = 0; side < SIDE_COUNT && !job->fault; side++) {
        const RevisionRun *run = timer->request.sides[side];
        const Benchmark *counted = g_hash_table_lookup(timer->counted[side], job->name);
        const RunFacts *facts = revision_run_facts(run, job->name);
        g_autoptr(GError) error = NULL;
        relocate_environment(runner->project, run->revision.checkout);
        job->budget_us += facts->spent_us;
        if (facts->reaches_work_tree)
            job->fault = g_strdup(REACHES_WORK_TREE);
        else if (!(job->sides[side] =
                       plan_remake(run->plan, counted->target, REMAKE_PAIRED, &error)))
            job->fault = g_strdup(error->message);
    }
}

/* With a seed, a native run gets other random bytes than the engine gives. */
static void add_job(const Timer *timer, const Benchmark *counted)
{
    const char *name = counted->blank_row->benchmark;
    if (!wants_timing(counted) || !is_ok_on_both_sides(timer, name))
        return;
    bool compares_output = counted->tool->valgrind && counted->tool->seed.kind != SEED_NUMBER;
    PairedRuns *job = g_new(PairedRuns, 1);
    *job = (PairedRuns){
        name, .parts = g_array_new(FALSE, FALSE, sizeof(TimedPart)),
        .needs_pairs = !has_same_time(timer, name),
        .wants_gain = timer->request.wants_gains || !counted->tool->valgrind,
        .counted_output =
            compares_output
                ? sample_output_hash(find_list(timer->samples[SIDE_AFTER], name)->pdata[0])
                : ""};
    g_ptr_array_add(timer->jobs, job);
    set_up(timer, job);
    if (!job->fault)
        add_parts(timer, job);
}

/* The first run may have printed something of its own, so one more is counted. */
static bool confirm_output(const Timer *timer, const PairedRuns *job, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(names, (void *)job->name);
    g_autoptr(Results) rows =
        revision_run_again(timer->runner, timer->request.sides[SIDE_AFTER], names, error);
    if (rows && strcmp(sample_first(rows)->output_hash, job->counted_output) == 0)
        add_note(timer, job->name,
                 " prints something else under valgrind than in a native run, so its counts may be "
                 "of other work",
                 "");
    return rows != NULL;
}

static bool take_results(const Timer *timer, PairedRuns *job, GError **error)
{
    if (job->has_other_output && !confirm_output(timer, job, error))
        return false;
    if (job->fault && job->needs_pairs)
        add_note(timer, job->name, " was not timed, as ", job->fault);
    if (job->is_cut_short)
        add_note(timer, job->name, " used up its time before the clock could tell",
                 "; give it less work");
    size_t first = timer->timings->parts->len;
    for (size_t i = 0; !job->fault && i < job->parts->len; i++)
        if (g_array_index(job->parts, TimedPart, i).is_timed)
            timings_add(timer->timings, &g_array_index(job->parts, TimedPart, i).timing);
    return !timer->request.wants_causes || time_causes_profile(timer->runner, timer->request.sides,
                                                               job, timer->timings, first, error);
}

static void timer_clear(Timer *timer)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_hash_table_unref(timer->samples[side]);
        g_hash_table_unref(timer->counted[side]);
    }
    g_hash_table_unref(timer->outcomes);
    g_ptr_array_unref(timer->jobs);
    timings_free(timer->timings);
    folder_remove(timer->compiled_files);
    g_free(timer->compiled_files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timer, timer_clear)

static void index_side(Timer *timer, Side side, const GPtrArray *samples)
{
    timer->samples[side] = lists_new();
    timer->counted[side] = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < samples->len; i++)
        g_ptr_array_add(find_list(timer->samples[side], sample_first(samples->pdata[i])->benchmark),
                        samples->pdata[i]);
    const GPtrArray *benchmarks = timer->request.sides[side]->plan->benchmarks;
    for (size_t i = 0; i < benchmarks->len; i++)
        g_hash_table_insert(timer->counted[side],
                            (void *)((const Benchmark *)benchmarks->pdata[i])->blank_row->benchmark,
                            benchmarks->pdata[i]);
}

Timings *time_sides(const RevisionRunner *runner, TimingRequest request, GError **error)
{
    const Results *before = request.sides[SIDE_BEFORE]->rows;
    const Results *after = request.sides[SIDE_AFTER]->rows;
    if (before->len == 0 || after->len == 0)
        return timings_new();
    g_autoptr(Comparison) counts = gate_judge_rows(runner->gate, before, after, NULL, NULL, error);
    if (!counts)
        return NULL;
    g_autoptr(GPtrArray) old_samples = samples_group(before);
    g_autoptr(GPtrArray) new_samples = samples_group(after);
    g_auto(Timer) timer = {runner,
                           request,
                           timings_new(),
                           .outcomes = lists_new(),
                           g_ptr_array_new_with_free_func(paired_runs_free),
                           g_build_filename(runner->scratch, "python", NULL)};
    index_side(&timer, SIDE_BEFORE, old_samples);
    index_side(&timer, SIDE_AFTER, new_samples);
    for (size_t i = 0; i < counts->outcomes->len; i++) {
        Outcome *outcome = &g_array_index(counts->outcomes, Outcome, i);
        g_ptr_array_add(find_list(timer.outcomes, outcome->after->benchmark), outcome);
    }
    const GPtrArray *benchmarks = request.sides[SIDE_AFTER]->plan->benchmarks;
    for (size_t i = 0; i < benchmarks->len; i++)
        add_job(&timer, benchmarks->pdata[i]);
    bool is_whole = paired_pool_run(&runner->base, timer.jobs, error);
    for (size_t i = 0; is_whole && i < timer.jobs->len; i++)
        is_whole = take_results(&timer, timer.jobs->pdata[i], error);
    runner->base.observer->progress("");
    return is_whole && !runner->base.interrupt->is_requested ? g_steal_pointer(&timer.timings)
                                                             : NULL;
}

#include "run/measure.h"

#include "base/text.h"
#include "probe/protocol.h"
#include "run/clock_loop.h"
#include "run/collect/http_statuses.h"
#include "run/collect/output_counters.h"
#include "run/collect/stats_files.h"
#include "run/framework_time.h"
#include "run/plan/definition_only_script.h"
#include "run/plan/plan.h"
#include "run/plan/run_setup.h"
#include "run/prepare.h"
#include "run/run_status.h"
#include "run/used_files.h"

#include <fcntl.h>
#include <sys/stat.h>

/* Valgrind makes its soft limit the program's hard one. The engine then lowers the soft one again.
 */
enum { MOST_OPEN_FILES = 65536 };

typedef struct {
    Evidence evidence;
    const ToolDriver *driver;
    void *reader; /* the driver's */
    OutputCounters *output_counters;
    StatsFiles *stats_files;
    HttpStatuses *http_statuses;
    GString *output; /* its end, in a paired run of a framework; or NULL */
    const RunContext *context;
} Run;

static void keep_end(GString *text, Slice bytes)
{
    enum { KEPT = 1 << 16 };
    for (size_t i = 0; i < bytes.length; i++)
        g_string_append_c(text, bytes.start[i] ? bytes.start[i] : ' ');
    if (text->len > 2 * (size_t)KEPT)
        g_string_erase(text, 0, (gssize)text->len - KEPT);
}

static bool receive(Stream stream, Slice bytes, void *context)
{
    Run *run = context;
    if (stream != STREAM_LOG) {
        output_capture_feed(run->evidence.capture, stream, bytes);
        output_counters_feed(run->output_counters, stream, bytes);
        if (stream == STREAM_OUTPUT && run->evidence.benchmark->tool->requests > 0)
            http_statuses_feed(run->http_statuses, bytes);
        if (stream == STREAM_OUTPUT && run->output)
            keep_end(run->output, bytes);
        if (run->evidence.benchmark->shows_output)
            run->context->echo(bytes);
    } else {
        run->driver->reader_feed(run->reader, bytes);
        if (run->evidence.data->php_start_files != 0 && run->evidence.benchmark->php_setup)
            php_setup_recall(run->evidence.benchmark->php_setup,
                             run->evidence.data->php_start_files);
    }
    return !run->evidence.data->must_stop;
}

/*
 * The log is a FIFO that the whole tree shares. That puts events in order, survives an exec, and
 * holds the benchmark back rather than let unread profiles pile up.
 */
static bool run_in(const ToolRun *tool_run, Run *run, GError **error)
{
    const Benchmark *benchmark = run->evidence.benchmark;
    const char *path = tool_run->log;
    g_auto(Descriptor) log =
        mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    if (log < 0)
        return error_set_errno(error, "cannot make %s (set TMPDIR to choose another folder)", path);
    g_auto(GStrv) words = benchmark_words(benchmark);
    g_auto(GStrv) environment = g_strdupv(benchmark->environment);
    if (!run->driver->wrap_command(tool_run, &words, &environment, error))
        return false;
    /*
     * Beside a native run it would change the times. The engine may spare it, but not with a
     * checkout, whose files are not those that PHP would be asked about.
     */
    if (benchmark->php_setup && benchmark->tool->valgrind &&
        (run->driver != &driver_engine || benchmark->tool->checkout.folder))
        php_setup_start(benchmark->php_setup);
    /* The engine leads such paths to the checkout by itself. */
    g_auto(GStrv) guarded =
        run->driver != &driver_engine ? tool_run_list_redirection(tool_run) : NULL;
    ProcessSpec spec = {.words = words,
                        .environment = environment,
                        .folder = benchmark->folder,
                        .input = benchmark->input,
                        .scratch = tool_run->scratch,
                        .guarded = guarded,
                        .guard_flags = benchmark->tool->paired.guard_flags,
                        .time_log = benchmark->tool->valgrind ? NULL : path,
                        .open_files =
                            benchmark->tool->valgrind ? MOST_OPEN_FILES : USUAL_OPEN_FILES};
    ProcessWatch watch = {receive,
                          run,
                          log,
                          benchmark->timeout_us,
                          run->driver->has_busy_log,
                          run->context->interrupt,
                          &run->evidence.data->waited_us};
    return process_run(&spec, &watch, &run->evidence.outcome, error);
}

static bool holds_marks(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file &&
           slice_contains((Slice){g_mapped_file_get_contents(file), g_mapped_file_get_length(file)},
                          MARK_PREFIX "count/");
}

static void check_probe(const Benchmark *benchmark, RunData *data)
{
    if (data->sees_marks || benchmark->tool->paired.is_on)
        return;
    if (benchmark->tool->wants_phases)
        run_data_fail(data, "it is a static binary, which cannot load the library that sees "
                            "phases; link it dynamically, or leave out --phases");
    else if (holds_marks(benchmark->program->words[0]))
        run_data_warn(data, "its counters are left out, as a static binary cannot load the "
                            "library that sees them; link it dynamically");
}

/* Opcache finds a script by its path, which one revision after another has. */
static void check_file_cache(const Benchmark *benchmark, RunData *data)
{
    if (benchmark->tool->checkout.folder && benchmark->php_setup &&
        php_setup_shares_file_cache(benchmark->php_setup))
        run_data_fail(data, "opcache.file_cache may have given it the code of another revision; "
                            "put that folder in the work tree, or turn it off");
}

static void check_script(const Benchmark *benchmark, RunData *data)
{
    const char *file = benchmark->program->file;
    if (benchmark->needs_opcache && benchmark->php_setup &&
        php_setup_lacks_opcache(benchmark->php_setup))
        run_data_fail(data, "its PHP does not load opcache; install the package php-opcache, or "
                            "add zend_extension=opcache to php.ini");
    if (benchmark->tool->requests > 0 && benchmark->tool->driver != &driver_engine)
        run_data_warn(data, "only the engine gives the phases cold and warm");
    if (g_str_has_suffix(file, "/phpbench") || g_str_has_suffix(file, "/phpbench.phar"))
        run_data_warn(data, "these counts are mostly phpbench's own; name its *Bench.php files or "
                            "their folder instead");
    if (!benchmark->framework && script_only_defines(file))
        run_data_warn(data, "it only defines things and runs nothing, so these are the counts of "
                            "starting up; add a call");
}

static void complete_run_data(const Run *run, PhaseTree *phases)
{
    const Evidence *evidence = &run->evidence;
    run->driver->reader_finish(run->reader, &evidence->outcome.end);
    const Framework *framework = evidence->benchmark->framework;
    if (evidence->data->counts.instruction == 0 && framework)
        run_data_fail(evidence->data, "%s timed nothing; %s", framework->name,
                      framework->if_nothing_counts);
    else if (evidence->data->counts.instruction == 0)
        run_data_fail(evidence->data, "no instruction of it was counted; does --valgrind-arg, or "
                                      "the benchmark itself, turn counting off?");
    if (run->output)
        framework_time_apply(evidence->benchmark, run->output->str, phases, evidence->data);
    check_probe(evidence->benchmark, evidence->data);
    check_file_cache(evidence->benchmark, evidence->data);
    check_script(evidence->benchmark, evidence->data);
    output_counters_finish(run->output_counters);
    stats_files_read(run->stats_files, evidence->data);
}

static Profile *take_profile(RunData *data, const Result *row)
{
    Profile *profile = g_steal_pointer(&data->profile);
    if (profile) {
        text_replace(&profile->command, g_strdup(row->command));
        text_replace(&profile->tool, g_strdup(row->tool));
    }
    return profile;
}

static const Benchmark *benchmark_that_runs(const Measurement *measurement)
{
    return measurement->settled ? measurement->settled : measurement->benchmark;
}

static char *describe_script(const RunData *data)
{
    Counts own = data->counts;
    counts_subtract(&own, &data->overhead);
    own.peak_memory -= own.peak_memory != NO_NUMBER ? data->overhead.peak_memory : 0;
    return data->overhead.instruction > 0 ? result_pack_script(&own) : g_strdup("");
}

static void add_rows(const Run *run, Measurement *measurement)
{
    RunData *data = run->evidence.data;
    Result row = *run->evidence.benchmark->blank_row;
    measurement->fault = run_status_judge(&run->evidence, &row, measurement->messages);
    measurement->reaches_work_tree = data->reaches_work_tree || *run->evidence.outcome.end.refused;
    if (row.status != STATUS_OK) {
        g_ptr_array_add(measurement->rows, result_copy(&row));
        return;
    }
    g_autofree char *hash = output_capture_hash(run->evidence.capture);
    g_autofree char *counters = counters_pack(data->counters);
    g_autofree char *script = describe_script(data);
    int64_t requests = run->evidence.benchmark->tool->requests;
    g_autofree char *statuses = http_statuses_describe(run->http_statuses, requests);
    g_autofree char *setup = run_setup_after(run->evidence.benchmark, data, statuses);
    measurement->talks_to_server = data->has_connected;
    const char *checkout = run->evidence.benchmark->tool->checkout.folder;
    if (checkout && run->driver == &driver_engine)
        measurement->used_files = used_files_digest(data->used_paths, checkout);
    measurement->had_compiled_files = data->had_compiled_files;
    measurement->has_several_threads = data->has_several_threads;
    measurement->idle_us = data->times.idle;
    row.script = script;
    row.setup = setup;
    row.threads = data->threads;
    row.thread_sleeps = data->thread_sleeps;
    row.counts = data->counts;
    row.counters = counters;
    row.processes = data->processes;
    /* A framework prints its times. */
    row.output_hash = run->evidence.benchmark->framework ? "" : hash;
    Result whole = row;
    g_autofree char *whole_setup = run_setup_of_whole_run(run->evidence.benchmark, setup);
    whole.setup = whole_setup;
    g_ptr_array_add(measurement->rows, result_copy(&whole));
    phase_tree_add_rows(measurement->phases, &row, measurement->rows);
    measurement->profile = take_profile(data, &row);
}

static bool finish_run(const Run *run, Measurement *measurement, GError **error)
{
    const Evidence *evidence = &run->evidence;
    complete_run_data(run, measurement->phases);
    if (evidence->outcome.end.wait_status == 0 && !evidence->data->error &&
        !clock_loop_check(evidence->benchmark, evidence->data, &evidence->outcome.end, run->context,
                          error))
        return false;
    add_rows(run, measurement);
    return true;
}

static bool take_measurement(Measurement *measurement, const RunContext *context, GError **error)
{
    const Benchmark *benchmark = benchmark_that_runs(measurement);
    g_autofree char *scratch = scratch_folder_new(error);
    if (!scratch)
        return false;
    g_autoptr(RunData) data = run_data_new();
    g_autoptr(PhaseTracker) tracker = phase_tracker_new(measurement->phases, data);
    g_autoptr(OutputCapture) capture = output_capture_new(benchmark);
    g_autoptr(OutputCounters) counters = output_counters_new(benchmark->counter_patterns, data);
    g_autoptr(StatsFiles) stats_files = stats_files_watch(benchmark->stats_files);
    g_autoptr(HttpStatuses) http_statuses = http_statuses_new();
    g_autoptr(GString) output =
        benchmark->framework && benchmark->tool->paired.is_on ? g_string_new("") : NULL;
    g_autofree char *log = g_build_filename(scratch, "log", NULL);
    ToolRun tool_run = {benchmark->tool,    scratch, log, tracker, data, benchmark->own_environment,
                        measurement->phases};
    Run run = {.evidence = {.benchmark = benchmark, .capture = capture, .data = data},
               .driver = benchmark->tool->driver,
               .reader = benchmark->tool->driver->reader_new(&tool_run),
               .output_counters = counters,
               .stats_files = stats_files,
               .http_statuses = http_statuses,
               .output = output,
               .context = context};

    bool ran = run_in(&tool_run, &run, error);
    scratch_folder_remove(scratch);
    if (ran && run.evidence.outcome.stop != STOP_INTERRUPT)
        ran = finish_run(&run, measurement, error);
    run.driver->reader_free(run.reader);
    return ran;
}

/* If the program is not there, the measurement gets a failed row and the reason. */
static bool settle(Measurement *measurement)
{
    const Benchmark *benchmark = measurement->benchmark;
    if (!benchmark->plan)
        return true;
    g_autoptr(GError) error = NULL;
    measurement->settled = plan_settle(benchmark, measurement->messages, &error);
    if (measurement->settled)
        return true;
    Result row = *benchmark->blank_row;
    row.status = STATUS_FAILED;
    g_ptr_array_add(measurement->rows, result_copy(&row));
    g_ptr_array_add(measurement->messages,
                    g_strdup_printf("%s: failed: %s%s", row.benchmark,
                                    benchmark->prepare ? "after its prepare step, " : "",
                                    error->message));
    return false;
}

Measurement *measurement_new(const Benchmark *benchmark)
{
    Measurement *measurement = g_new(Measurement, 1);
    *measurement = (Measurement){.benchmark = benchmark,
                                 .rows = results_new(),
                                 .phases = phase_tree_new(benchmark->wants_phase_calls),
                                 .messages = g_ptr_array_new_with_free_func(g_free)};
    return measurement;
}

Measurement *measure(const Benchmark *benchmark, const RunContext *context, GError **error)
{
    g_autoptr(Measurement) measurement = measurement_new(benchmark);
    int64_t started_us = g_get_monotonic_time();
    PrepareOutcome prepared = prepare_run(measurement, context, error);
    if (prepared == PREPARE_ERROR)
        return NULL;
    bool is_ready = prepared == PREPARE_READY && settle(measurement);
    if (is_ready && !take_measurement(measurement, context, error))
        return NULL;
    measurement->spent_us = g_get_monotonic_time() - started_us;
    return g_steal_pointer(&measurement);
}

void measurement_free(Measurement *measurement)
{
    if (!measurement)
        return;
    profile_free(measurement->profile);
    benchmark_free(measurement->settled);
    phase_tree_free(measurement->phases);
    g_ptr_array_unref(measurement->rows);
    g_ptr_array_unref(measurement->messages);
    g_free(measurement->used_files);
    g_free(measurement->fault);
    g_free(measurement);
}

bool measurement_is_ok(const Measurement *measurement)
{
    return measurement->rows->len > 0 &&
           ((const Result *)measurement->rows->pdata[0])->status == STATUS_OK;
}

bool measurement_add_second_run(Measurement *measurement, const RunContext *context, GError **error)
{
    const Benchmark *benchmark = benchmark_that_runs(measurement);
    if (!benchmark->second_run || !measurement_is_ok(measurement))
        return true;
    g_autoptr(Measurement) second = measure(benchmark->second_run, context, error);
    if (second && second->profile) {
        profile_free(measurement->profile);
        measurement->profile = g_steal_pointer(&second->profile);
    } else if (second && second->rows->len > 0) {
        g_ptr_array_add(
            measurement->messages,
            g_strconcat(
                benchmark->blank_row->benchmark,
                ": its counts stand, but the second run, for PHP's functions, failed:", NULL));
        for (size_t i = 0; i < second->messages->len; i++)
            g_ptr_array_add(measurement->messages,
                            g_strconcat("  ", second->messages->pdata[i], NULL));
    }
    return second != NULL;
}

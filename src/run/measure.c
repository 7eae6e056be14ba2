#include "run/measure.h"

#include "base/text.h"
#include "probe/protocol.h"
#include "run/ledger.h"
#include "run/output_counters.h"
#include "run/prepare.h"
#include "run/stats_files.h"
#include "run/stopwatch.h"
#include "run/verdict.h"

#include <fcntl.h>
#include <sys/stat.h>

typedef struct {
    Evidence evidence;
    Ledger *ledger; /* of this and the next, the tool has one */
    Stopwatch *stopwatch;
    OutputCounters *output_counters;
    StatsFiles *stats_files;
    OutputEcho *echo;
} Run;

static bool receive(Stream stream, Slice bytes, void *context)
{
    Run *run = context;
    if (stream != STREAM_LOG) {
        capture_feed(run->evidence.capture, stream, bytes);
        output_counters_feed(run->output_counters, stream, bytes);
        if (run->evidence.benchmark->shows_output)
            run->echo(bytes);
    } else if (run->ledger) {
        ledger_feed(run->ledger, bytes);
    } else {
        stopwatch_feed(run->stopwatch, bytes);
    }
    return !run->evidence.findings->must_stop;
}

static char **environment_for(const Benchmark *benchmark, const char *log_path)
{
    char **environment = g_strdupv(benchmark->environment);
    if (benchmark->valgrind)
        return environment;
    environment = g_environ_setenv(environment, PROBE_LOG_VARIABLE, log_path, TRUE);
    return benchmark->wants_phases ? g_environ_setenv(environment, PROBE_PHASES_VARIABLE, "1", TRUE)
                                   : environment;
}

/*
 * The log is a FIFO that the whole tree shares. That puts events in order, survives an exec, and
 * holds the benchmark back rather than let unread profiles pile up.
 */
static bool run_in(const char *scratch, Run *run, GError **error)
{
    const Benchmark *benchmark = run->evidence.benchmark;
    g_autofree char *log_path = g_build_filename(scratch, "log", NULL);
    g_auto(Descriptor) log =
        mkfifo(log_path, 0600) == 0 ? open(log_path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    if (log < 0)
        return error_set_errno(error, "cannot make %s (set TMPDIR to choose another folder)",
                               log_path);
    g_auto(GStrv) program = benchmark_words(benchmark);
    g_auto(GStrv) words = benchmark->valgrind
                              ? valgrind_command(benchmark->valgrind, log_path, scratch, program)
                              : g_strdupv(program);
    g_auto(GStrv) environment = environment_for(benchmark, log_path);
    ProcessSpec spec = {.words = words,
                        .environment = environment,
                        .folder = benchmark->folder,
                        .input = benchmark->input,
                        .scratch = scratch,
                        .fixes_limits = true};
    ProcessWatch watch = {receive, run, log, benchmark->timeout_us};
    return process_run(&spec, &watch, &run->evidence.outcome, error);
}

static bool holds_marks(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file &&
           slice_contains((Slice){g_mapped_file_get_contents(file), g_mapped_file_get_length(file)},
                          MARK_PREFIX "count/");
}

static void check_probe(const Benchmark *benchmark, Findings *findings)
{
    if (findings->has_probe)
        return;
    if (benchmark->wants_phases)
        findings_trouble(findings, "it is a static binary, which cannot load the library that sees "
                                   "phases; link it dynamically, or leave out --phases");
    else if (holds_marks(benchmark->program->words[0]))
        findings_warn(findings, "its counters are left out, as a static binary cannot load the "
                                "library that sees them; link it dynamically");
}

static void complete_findings(const Run *run)
{
    const Evidence *evidence = &run->evidence;
    if (run->ledger)
        ledger_finish(run->ledger, evidence->outcome.end.had_children);
    else
        stopwatch_finish(run->stopwatch, &evidence->outcome.end);
    check_probe(evidence->benchmark, evidence->findings);
    output_counters_finish(run->output_counters);
    stats_files_read(run->stats_files, evidence->findings);
}

static Profile *take_profile(Ledger *ledger, const Result *row)
{
    Profile *profile = ledger ? ledger_take_profile(ledger) : NULL;
    if (profile) {
        text_replace(&profile->command, g_strdup(row->command));
        text_replace(&profile->tool, g_strdup(row->tool));
    }
    return profile;
}

static void add_rows(const Run *run, Measurement *measurement)
{
    const Findings *findings = run->evidence.findings;
    Result row = *measurement->benchmark->blank_row;
    verdict_judge(&run->evidence, &row, measurement->messages);
    if (row.status != STATUS_OK) {
        g_ptr_array_add(measurement->rows, result_copy(&row));
        return;
    }
    g_autofree char *hash = capture_hash(run->evidence.capture);
    g_autofree char *counters = counters_pack(findings->counters);
    row.counts = findings->counts;
    row.counters = counters;
    row.processes = findings->processes;
    row.output_hash = hash;
    g_ptr_array_add(measurement->rows, result_copy(&row));
    phase_tree_add_rows(measurement->phases, &row, measurement->rows);
    measurement->profile = take_profile(run->ledger, &row);
}

static bool take_measurement(Measurement *measurement, OutputEcho *echo, GError **error)
{
    const Benchmark *benchmark = measurement->benchmark;
    g_autofree char *scratch = scratch_folder_new(error);
    if (!scratch)
        return false;
    g_autoptr(Findings) findings = findings_new();
    g_autoptr(PhaseTracker) tracker = phase_tracker_new(measurement->phases, findings);
    g_autoptr(Capture) capture = capture_new(benchmark);
    g_autoptr(Ledger) ledger =
        benchmark->valgrind ? ledger_new(scratch, benchmark, tracker, findings) : NULL;
    g_autoptr(Stopwatch) stopwatch = ledger ? NULL : stopwatch_new(tracker, findings);
    g_autoptr(OutputCounters) counters = output_counters_new(benchmark->counter_patterns, findings);
    g_autoptr(StatsFiles) stats_files = stats_files_watch(benchmark->stats_files);
    Run run = {{.benchmark = benchmark, .capture = capture, .findings = findings},
               ledger,
               stopwatch,
               counters,
               stats_files,
               echo};

    bool ran = run_in(scratch, &run, error);
    scratch_folder_remove(scratch);
    if (ran && run.evidence.outcome.stop != STOP_INTERRUPT) {
        complete_findings(&run);
        add_rows(&run, measurement);
    }
    return ran;
}

Measurement *measure(const Benchmark *benchmark, OutputEcho *echo, GError **error)
{
    g_autoptr(Measurement) measurement = g_new(Measurement, 1);
    *measurement = (Measurement){.benchmark = benchmark,
                                 .rows = results_new(),
                                 .phases = phase_tree_new(benchmark->wants_phase_calls),
                                 .messages = g_ptr_array_new_with_free_func(g_free)};
    PrepareOutcome prepared = prepare_run(measurement, echo, error);
    if (prepared == PREPARE_ERROR ||
        (prepared == PREPARE_READY && !take_measurement(measurement, echo, error)))
        return NULL;
    return g_steal_pointer(&measurement);
}

void measurement_free(Measurement *measurement)
{
    if (!measurement)
        return;
    profile_free(measurement->profile);
    phase_tree_free(measurement->phases);
    g_ptr_array_unref(measurement->rows);
    g_ptr_array_unref(measurement->messages);
    g_free(measurement);
}

bool measurement_is_ok(const Measurement *measurement)
{
    return measurement->rows->len > 0 &&
           ((const Result *)measurement->rows->pdata[0])->status == STATUS_OK;
}

bool measurement_add_second_run(Measurement *measurement, GError **error)
{
    const Benchmark *benchmark = measurement->benchmark;
    if (!benchmark->second_run || !measurement_is_ok(measurement))
        return true;
    g_autoptr(Measurement) second = measure(benchmark->second_run, NULL, error);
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

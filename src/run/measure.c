#include "run/measure.h"

#include "base/text.h"
#include "run/verdict.h"

#include <fcntl.h>
#include <sys/stat.h>

typedef struct {
    Evidence evidence;
    OutputEcho *echo;
} Run;

static bool receive(Stream stream, Slice bytes, void *context)
{
    Run *run = context;
    if (stream == STREAM_LOG) {
        ledger_feed(run->evidence.ledger, bytes);
        return true;
    }
    capture_feed(run->evidence.capture, stream, bytes);
    if (run->evidence.benchmark->shows_output)
        run->echo(bytes);
    return true;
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
    g_auto(GStrv) words = valgrind_command(benchmark->valgrind, log_path, scratch, program);
    ProcessSpec spec = {.words = words,
                        .environment = benchmark->environment,
                        .folder = benchmark->folder,
                        .input = benchmark->input,
                        .scratch = scratch,
                        .fixes_limits = true};
    ProcessWatch watch = {receive, run, log, benchmark->timeout_us};
    return process_run(&spec, &watch, &run->evidence.outcome, error);
}

static Profile *take_profile(Ledger *ledger, const Result *row)
{
    Profile *profile = ledger_take_profile(ledger);
    if (profile) {
        text_replace(&profile->command, g_strdup(row->command));
        text_replace(&profile->tool, g_strdup(row->tool));
    }
    return profile;
}

static void add_rows(const Evidence *evidence, Measurement *measurement)
{
    const LedgerTotal *total = ledger_finish(evidence->ledger, evidence->outcome.end.had_children);
    g_autofree char *hash = capture_hash(evidence->capture);
    Result row = *evidence->benchmark->blank_row;
    verdict_judge(evidence, total, &row, measurement->messages);
    if (row.status == STATUS_OK) {
        row.counts = total->counts;
        row.processes = total->processes;
        row.output_hash = hash;
        measurement->profile = take_profile(evidence->ledger, &row);
    }
    g_ptr_array_add(measurement->rows, result_copy(&row));
}

Measurement *measure(const Benchmark *benchmark, OutputEcho *echo, GError **error)
{
    g_autofree char *scratch = scratch_folder_new(error);
    if (!scratch)
        return NULL;
    g_autoptr(Capture) capture = capture_new(benchmark);
    g_autoptr(Ledger) ledger = ledger_new(scratch, benchmark->wants_profile);
    Run run = {.evidence = {.benchmark = benchmark, .capture = capture, .ledger = ledger},
               .echo = echo};
    bool ran = run_in(scratch, &run, error);
    scratch_folder_remove(scratch);
    if (!ran)
        return NULL;
    Measurement *measurement = g_new(Measurement, 1);
    *measurement =
        (Measurement){benchmark, NULL, results_new(), g_ptr_array_new_with_free_func(g_free)};
    if (run.evidence.outcome.stop != STOP_INTERRUPT)
        add_rows(&run.evidence, measurement);
    return measurement;
}

void measurement_free(Measurement *measurement)
{
    if (!measurement)
        return;
    profile_free(measurement->profile);
    g_ptr_array_unref(measurement->rows);
    g_ptr_array_unref(measurement->messages);
    g_free(measurement);
}

#include "run/prepare.h"

#include "run/git/tree_watch.h"
#include "run/run_status.h"

typedef struct {
    OutputCapture *capture;
    OutputEcho *echo; /* or NULL */
} Listener;

static bool receive(Stream stream, Slice bytes, void *context)
{
    const Listener *listener = context;
    output_capture_feed(listener->capture, stream, bytes);
    if (listener->echo)
        listener->echo(bytes);
    return true;
}

/* What went wrong, or NULL. */
static char *find_fault(const ProcessOutcome *outcome)
{
    if (outcome->stop == STOP_TIMEOUT)
        return g_strdup("was stopped at the timeout");
    if (outcome->end.wait_status != 0)
        return process_describe_status(outcome->end.wait_status);
    if (outcome->end.had_survivors)
        return g_strdup("left a process running, which was killed; start servers before benchcli");
    return NULL;
}

static PrepareOutcome fail(Measurement *measurement, Status status, const char *cause,
                           const OutputCapture *capture)
{
    Result row = *measurement->benchmark->blank_row;
    row.status = status;
    g_ptr_array_add(measurement->rows, result_copy(&row));
    measurement->fault = g_strdup(cause);
    run_status_explain(&row, cause, capture, measurement->messages);
    return PREPARE_NO_RUN;
}

static PrepareOutcome run_step(Measurement *measurement, const RunContext *context, GError **error)
{
    const Benchmark *benchmark = measurement->benchmark;
    g_autoptr(OutputCapture) capture = output_capture_new(benchmark);
    output_capture_note_step(capture, benchmark->prepare, benchmark->prepare_environment);
    Listener listener = {capture, benchmark->shows_output ? context->echo : NULL};
    ProcessSpec spec = {.words = (char *const *)NAMES("/bin/sh", "-c", benchmark->prepare),
                        .environment = benchmark->prepare_environment,
                        .folder = benchmark->folder,
                        .input = "/dev/null"};
    ProcessWatch watch = {receive, &listener,          -1,  benchmark->timeout_us,
                          false,   context->interrupt, NULL};
    ProcessOutcome outcome;
    if (!process_run(&spec, &watch, &outcome, error))
        return PREPARE_ERROR;
    if (outcome.stop == STOP_INTERRUPT)
        return PREPARE_NO_RUN;
    g_autofree char *fault = find_fault(&outcome);
    if (!fault)
        return PREPARE_READY;
    g_autofree char *cause = g_strconcat("its prepare step ", fault, NULL);
    return fail(measurement, outcome.stop == STOP_TIMEOUT ? STATUS_TIMEOUT : STATUS_FAILED, cause,
                capture);
}

/* `opened` gets the files of the work tree that were opened meanwhile. */
static PrepareOutcome run_watched(Measurement *measurement, const RunContext *context,
                                  GHashTable **opened, GError **error)
{
    TreeWatch *watch = tree_watch_start(measurement->benchmark->tool->checkout);
    PrepareOutcome outcome = run_step(measurement, context, error);
    *opened = tree_watch_finish(watch);
    return outcome;
}

PrepareOutcome prepare_run(Measurement *measurement, const RunContext *context, GError **error)
{
    const Benchmark *benchmark = measurement->benchmark;
    if (!benchmark->prepare)
        return PREPARE_READY;
    if (!benchmark->tool->checkout.folder)
        return run_step(measurement, context, error);
    g_autoptr(GHashTable) first = NULL;
    g_autoptr(GHashTable) second = NULL;
    PrepareOutcome outcome = run_watched(measurement, context, &first, error);
    if (outcome == PREPARE_READY && g_hash_table_size(first) > 0)
        outcome = run_watched(measurement, context, &second, error);
    g_autofree char *fault = tree_watch_find_fault("prepare step", first, second);
    if (outcome != PREPARE_READY || !fault)
        return outcome;
    g_autoptr(OutputCapture) silence = output_capture_new(benchmark);
    return fail(measurement, STATUS_INCOMPLETE, fault, silence);
}

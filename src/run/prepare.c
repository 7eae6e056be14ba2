#include "run/prepare.h"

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

PrepareOutcome prepare_run(Measurement *measurement, const RunContext *context, GError **error)
{
    const Benchmark *benchmark = measurement->benchmark;
    if (!benchmark->prepare)
        return PREPARE_READY;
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

    Result row = *benchmark->blank_row;
    row.status = outcome.stop == STOP_TIMEOUT ? STATUS_TIMEOUT : STATUS_FAILED;
    g_ptr_array_add(measurement->rows, result_copy(&row));
    g_autofree char *cause = g_strconcat("its prepare step ", fault, NULL);
    run_status_explain(&row, cause, capture, measurement->messages);
    return PREPARE_NO_RUN;
}

#include "run/run_status.h"

#include "base/regex.h"
#include "base/text.h"
#include "run/process/environment.h"

#include <signal.h>
#include <sys/wait.h>

static Status find_status(const Evidence *evidence, char **cause)
{
    const ProcessOutcome *outcome = &evidence->outcome;
    g_autoptr(GError) unexpected = NULL;
    if (*outcome->end.refused) {
        g_autofree char *path = text_printable(slice_of(outcome->end.refused));
        *cause = g_strdup_printf("it was kept from %s, which leads into the work tree; only the "
                                 "engine can lead that to each revision's own files",
                                 path);
        return STATUS_INCOMPLETE;
    }
    if (outcome->stop == STOP_TIMEOUT) {
        *cause = g_strdup_printf("it was stopped at the timeout of %g s",
                                 (double)evidence->benchmark->timeout_us / G_USEC_PER_SEC);
        return STATUS_TIMEOUT;
    }
    if (outcome->stop == STOP_RECEIVER) {
        *cause = g_strdup(evidence->data->error);
        return STATUS_INCOMPLETE;
    }
    if (outcome->end.wait_status != 0) {
        g_autofree char *ending = process_describe_status(outcome->end.wait_status);
        *cause =
            g_strconcat(evidence->data->has_started ? "it " : "valgrind could not start it, and ",
                        ending, NULL);
        if (evidence->benchmark->tool->requests > 0 && output_capture_failure(evidence->capture))
            text_replace(cause, g_strdup_printf("%s, after \"%s\"", *cause,
                                                output_capture_failure(evidence->capture)));
        return WIFSIGNALED(outcome->end.wait_status) ? STATUS_SIGNAL : STATUS_FAILED;
    }
    if (evidence->data->crash_signal != 0) {
        *cause = g_strdup_printf("one of its processes crashed with SIG%s",
                                 sigabbrev_np(evidence->data->crash_signal));
        return STATUS_SIGNAL;
    }
    if (!output_capture_finish(evidence->capture, &unexpected)) {
        *cause = g_strdup(unexpected->message);
        return STATUS_FAILED;
    }
    *cause = g_strdup(outcome->end.had_survivors
                          ? "a process that it started was still running 2 s after it ended, and "
                            "was killed; make the benchmark wait for its children"
                          : evidence->data->error);
    return *cause ? STATUS_INCOMPLETE : STATUS_OK;
}

static void add_quoted(GPtrArray *messages, const char *heading, char **lines, size_t count)
{
    if (count > 0)
        g_ptr_array_add(messages, g_strconcat("  ", heading, NULL));
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(messages, g_strconcat("  | ", lines[i], NULL));
}

static bool valgrind_has_failed(const RunData *data, const char *output)
{
    static FixedRegex failure = {
        .pattern = "(?im)^(?:\\S*valgrind\\S*|vex|\\w+: \\S+:\\d+ \\(\\w+\\)): |'impossible'|out "
                   "of memory|can't continue|cannot continue|debuginfo reader|VG_\\("};
    for (size_t i = 0; i < data->remarks->len; i++)
        if (regex_matches(&failure, slice_of(data->remarks->pdata[i]), NULL))
            return true;
    return regex_matches(&failure, slice_of(output), NULL);
}

static char *find_hint(const Evidence *evidence, Status status, const char *output)
{
    enum { AVX_512_PREFIX = 0x62 };
    if (evidence->data->crash_signal == SIGILL && evidence->data->unknown_opcode >= 0)
        return g_strdup(evidence->data->unknown_opcode == AVX_512_PREFIX
                            ? "valgrind cannot run AVX-512; build without -march=native"
                            : "valgrind does not know that instruction; build for an older "
                              "processor, or try a newer valgrind");
    if (evidence->benchmark->tool->valgrind && strstr(output, "Maximum execution time"))
        return g_strdup("PHP's time limit runs out many times sooner under valgrind; call "
                        "set_time_limit(0)");
    if (evidence->benchmark->tool->valgrind &&
        (strstr(output, "ASan runtime") || strstr(output, "Shadow memory")))
        return g_strdup("valgrind cannot run a program with AddressSanitizer; build without it, or "
                        "use --tool=native");
    if (evidence->benchmark->tool->seed.kind == SEED_NUMBER &&
        (strstr(output, "File exists") || strstr(output, "EEXIST")))
        return g_strdup(
            "every run gets the same random bytes; if it leaves files with random names "
            "behind, remove them or leave out --seed");
    if (status == STATUS_FAILED && evidence->data->has_started &&
        !valgrind_has_failed(evidence->data, output))
        return environment_hint(evidence->benchmark->environment, output);
    return NULL;
}

void run_status_explain(const Result *row, const char *cause, const OutputCapture *capture,
                        GPtrArray *messages)
{
    g_ptr_array_add(
        messages, g_strdup_printf("%s: %s: %s", row->benchmark, status_names[row->status], cause));
    g_auto(GStrv) last_lines = output_capture_last_lines(capture);
    add_quoted(messages, "its output ended with:", last_lines, g_strv_length(last_lines));
}

char *run_status_judge(const Evidence *evidence, Result *row, GPtrArray *messages)
{
    int ending = evidence->outcome.end.wait_status;
    g_autofree char *cause = NULL;
    row->status = find_status(evidence, &cause);
    if (evidence->outcome.stop == STOP_NONE)
        row->exit_code = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
    const GPtrArray *warnings = evidence->data->warnings;
    if (row->status == STATUS_OK) {
        for (size_t i = 0; i < warnings->len; i++)
            g_ptr_array_add(messages, g_strconcat(row->benchmark, ": ", warnings->pdata[i], NULL));
        return NULL;
    }

    run_status_explain(row, cause, evidence->capture, messages);
    g_auto(GStrv) last_lines = output_capture_last_lines(evidence->capture);
    const GPtrArray *remarks = evidence->data->remarks;

    add_quoted(messages, "valgrind said:", (char **)remarks->pdata, remarks->len);
    g_autofree char *output = g_strjoinv("\n", last_lines);
    g_autofree char *hint = find_hint(evidence, row->status, output);
    if (hint)
        g_ptr_array_add(messages, g_strconcat("  ", hint, NULL));
    return g_steal_pointer(&cause);
}

#include "run/clock_loop.h"

#include "probe/protocol.h"
#include "run/prepare.h"
#include "run/process/environment.h"
#include "run/process/installed_files.h"
#include "run/process/process.h"

#include <fcntl.h>
#include <unistd.h>

/* docs/frameworks.md states these. */
static bool is_suspect(const Benchmark *benchmark, const RunData *data)
{
    /* Sleep is no faster without valgrind. This is about a tenth of the time under it. */
    enum { INSTRUCTIONS_PER_SLEPT_US = 10000 };
    /* In a checkout, a benchmark runs many times in any case. */
    bool may_run_again = !data->has_connected && strcmp(benchmark->input, "/dev/stdin") != 0 &&
                         (!data->has_effects || benchmark->tool->checkout.folder);
    return data->works_between_readings && may_run_again && !benchmark->framework &&
           data->counts.sleep_us <= data->counts.instruction / INSTRUCTIONS_PER_SLEPT_US;
}

static bool discard(Stream stream G_GNUC_UNUSED, Slice bytes G_GNUC_UNUSED,
                    void *context G_GNUC_UNUSED)
{
    return true;
}

typedef struct {
    int64_t readings, cpu_us;
} NativeRun;

/* A run that fails or hangs has still made its readings. */
static bool run_natively(const Benchmark *benchmark, const char *scratch, const ProcessWatch *watch,
                         NativeRun *run, GError **error)
{
    int64_t *readings = &run->readings;
    Tool tool = *benchmark->tool;
    g_autofree char *library = tool.probe = installed_file_find("benchcli-clock.so", error);
    if (!library)
        return false;
    g_autofree char *path = g_build_filename(scratch, "readings", NULL);
    g_auto(Descriptor) file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || write(file, readings, sizeof *readings) != sizeof *readings)
        return error_set_errno(error, "cannot make %s (set TMPDIR to choose another folder)", path);
    g_auto(GStrv) words = benchmark_words(benchmark);
    g_auto(GStrv) environment = g_environ_setenv(
        environment_preload(benchmark->environment, library), PROBE_READINGS_VARIABLE, path, TRUE);
    g_auto(GStrv) guarded = tool_run_list_redirection(&(ToolRun){&tool, .scratch = scratch});
    ProcessSpec spec = {.words = words,
                        .environment = environment,
                        .folder = benchmark->folder,
                        .input = benchmark->input,
                        .scratch = scratch,
                        .guarded = guarded,
                        .open_files = USUAL_OPEN_FILES};
    ProcessOutcome outcome = {0};
    /* An old kernel cannot keep it from the work tree. Then it does not run, and is no loop. */
    process_run(&spec, watch, &outcome, NULL);
    run->cpu_us = outcome.end.cpu_us;
    return pread(file, readings, sizeof *readings, 0) == sizeof *readings ||
           error_set_errno(error, "cannot read %s", path);
}

/*
 * A harness that doubles its iterations makes only a few more readings. Those may have other
 * causes, so they tell only in a steady program that also takes long without valgrind.
 */
static int64_t most_readings(const RunData *data, int64_t counted_cpu_us, int64_t native_cpu_us)
{
    enum { LEAST_CPU_US = 100000, MOST_SLOWDOWN = 4 };
    bool is_steady = data->threads <= 1 && !data->took_random_bytes;
    return is_steady && native_cpu_us > MAX(LEAST_CPU_US, counted_cpu_us / MOST_SLOWDOWN)
               ? data->clock_readings + 1
               : 2 * data->clock_readings;
}

bool clock_loop_check(const Benchmark *benchmark, RunData *data, const ProcessEnd *end,
                      const RunContext *context, GError **error)
{
    if (!is_suspect(benchmark, data))
        return true;
    if (data->has_effects) {
        g_autoptr(Measurement) own = measurement_new(benchmark);
        PrepareOutcome prepared = prepare_run(own, context, error);
        if (prepared != PREPARE_READY)
            return prepared != PREPARE_ERROR;
    }
    g_autofree char *scratch = scratch_folder_new(error);
    if (!scratch)
        return false;
    ProcessWatch watch = {discard, .log = -1, .timeout_us = 2 * end->wall_us,
                          .interrupt = context->interrupt};
    NativeRun native = {0};
    bool ran = run_natively(benchmark, scratch, &watch, &native, error);
    scratch_folder_remove(scratch);
    if (ran && native.readings > most_readings(data, end->cpu_us, native.cpu_us))
        run_data_fail(data,
                      "it repeats its work until some time has passed, so its counts say nothing "
                      "of that work: it read the clock %s times, and %s times without valgrind; "
                      "give it a fixed number of iterations",
                      number_grouped(data->clock_readings).text,
                      number_grouped(native.readings).text);
    return ran;
}

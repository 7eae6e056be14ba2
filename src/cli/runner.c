#include "cli/runner.h"

#include "cli/console.h"

#include <unistd.h>

const Option benchmark_options[] = {
    {KEY_interpreter, 0, "COMMAND", "run scripts with this, such as 'php -d opcache.jit=on'"},
    {KEY_timeout, 0, "TIME", "stop a run after so many seconds, or 10m, or 2h"},
    {KEY_stdin, 0, "FILE", "the benchmark's standard input (default: empty)"},
    {KEY_expect, 0, "REGEX", "fail a run whose output does not match; may be repeated"},
    {KEY_show_output, 0, NULL, "copy the benchmark's output to standard error"},
    {KEY_env, 0, "NAME[=VALUE]",
     "pass or set a variable in the clean environment; may be repeated"},
    {KEY_keep_env, 0, NULL, "pass the whole environment; counts then depend on it"},
    {KEY_seed, 0, "N", "make the system's random bytes repeat, cryptographic ones too"},
    {KEY_I1, 0, "SIZE,WAYS,LINE", "the instruction cache (default 32768,8,64)"},
    {KEY_D1, 0, "SIZE,WAYS,LINE", "the data cache (default 32768,8,64)"},
    {KEY_LL, 0, "SIZE,WAYS,LINE", "the last-level cache (default 8388608,16,64)"},
    {KEY_valgrind, 0, "FILE", "the valgrind to use"},
    {KEY_valgrind_arg, 0, "OPTION", "pass an option to valgrind; may be repeated"},
    {0},
};

typedef struct {
    MeasurementSink *sink;
    void *context;
    int64_t started_us;
    bool shows_progress;
} Runner;

static bool deliver(Measurement *measurement, void *context, GError **error)
{
    const Runner *runner = context;
    console_messages(measurement->messages);
    return runner->sink(measurement, runner->context, error);
}

static void show_progress(Progress progress, void *context)
{
    const Runner *runner = context;
    int seconds = (int)((g_get_monotonic_time() - runner->started_us) / G_USEC_PER_SEC);
    g_autofree char *line =
        g_strdup_printf("[%zu/%zu] %d:%02d %s", progress.done + 1, progress.total, seconds / 60,
                        seconds % 60, progress.running);
    if (runner->shows_progress)
        console_progress(line);
}

static void echo(Slice bytes)
{
    descriptor_write_all(STDERR_FILENO, bytes);
}

bool runner_run(const Plan *plan, const Arguments *arguments, size_t jobs, MeasurementSink *sink,
                void *context, GError **error)
{
    if (plan->warning)
        console_message(plan->warning);
    Runner runner = {sink, context, g_get_monotonic_time(),
                     !settings_flag(arguments->settings, KEY_show_output)};
    if (!interrupt_watch(arguments->interrupt, error))
        return false;
    PoolObserver observer = {deliver, show_progress, &runner};
    bool is_whole =
        pool_run(plan, jobs, &(RunContext){echo, arguments->interrupt}, &observer, error);
    console_progress("");
    return is_whole && !arguments->interrupt->is_requested;
}

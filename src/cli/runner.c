#include "cli/runner.h"

#include "cli/console.h"

#include <unistd.h>

const Option benchmark_options[] = {
    {KEY_interpreter, 0, "COMMAND", "run scripts with this, such as 'php -d zend.assertions=1'"},
    {KEY_jit, 0, NULL, "turn on PHP's opcache and its JIT"},
    {KEY_requests, 0, "N", "serve N requests in one php-cgi, and add the phases cold and warm"},
    {KEY_url, 0, "URL", "the address of those requests, such as /shop?page=2"},
    {KEY_method, 0, "NAME", "their method (default: GET, or POST with a body)"},
    {KEY_header, 0, "'NAME: VALUE'", "one of their headers; may be repeated"},
    {KEY_body, 0, "TEXT", "their body; --stdin takes it from a file"},
    {KEY_iterations, 0, "N",
     "run each benchmark of a framework N times (default: 100, or phpbench's revolutions)"},
    {KEY_timeout, 0, "TIME", "stop a run after so many seconds, or 10m, or 2h"},
    {KEY_stdin, 0, "FILE", "the benchmark's standard input (default: empty)"},
    {KEY_expect, 0, "REGEX", "fail a run whose output does not match; may be repeated"},
    {KEY_show_output, 0, NULL, "copy the benchmark's output to standard error"},
    {KEY_env, 0, "NAME[=VALUE]",
     "pass or set a variable in the clean environment; may be repeated"},
    {KEY_c_functions, 0, NULL,
     "in a profile of PHP, name its own C functions and not the script's"},
    {KEY_keep_env, 0, NULL, "pass the whole environment; counts then depend on it"},
    {KEY_seed, 0, "N|off",
     "take random bytes from this seed, which anyone can then predict, or from the system; the "
     "default is a private seed"},
    {KEY_work_tree, 0, "DIR", "show this folder at a fixed path (default: the git work tree)"},
    {KEY_real_paths, 0, NULL, "let the benchmark see its real paths; counts then depend on them"},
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
    bool is_extra; /* so its messages have been printed once */
} Runner;

static bool deliver(Measurement *measurement, void *context, GError **error)
{
    const Runner *runner = context;
    if (!runner->is_extra)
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
    if (!interrupt_watch(arguments->interrupt, error))
        return false;
    return runner_run_round((Round){plan->benchmarks, 0}, arguments, jobs, sink, context, error);
}

bool runner_run_round(Round round, const Arguments *arguments, size_t jobs, MeasurementSink *sink,
                      void *context, GError **error)
{
    Runner runner = {sink, context, g_get_monotonic_time(),
                     !settings_flag(arguments->settings, KEY_show_output), round.extra_runs > 0};
    PoolObserver observer = {deliver, show_progress, &runner};
    bool is_whole =
        pool_run(round, jobs, &(RunContext){echo, arguments->interrupt}, &observer, error);
    console_progress("");
    return is_whole && !arguments->interrupt->is_requested;
}

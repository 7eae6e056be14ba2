#include "cli/runner.h"

#include "cli/console.h"
#include "run/process/process.h"

#include <unistd.h>

enum { JOB_LIMIT = 1024 };

const Option measuring_options[] = {
    {KEY_jobs, 'j', "N|auto", "run N benchmarks at once (default 1, as they may share files)"},
    {KEY_tool, 0, "engine|cachegrind|callgrind|native",
     "the measuring tool; the default is benchcli's own engine, which gives cachegrind's counts "
     "faster, "
     "and native takes real time and memory"},
    {KEY_shard, 0, "I/N", "split the benchmarks into N stable parts, and run only part I"},
    {KEY_runs, 0, "N", "run each benchmark N times, with a row for each"},
    {KEY_warmup, 0, "N", "first run each benchmark N times without recording a row"},
    {KEY_phases, 0, NULL,
     "add a row for each phase: PHP's startup, script and shutdown, and those that the benchmark "
     "marks"},
    {KEY_function, 0, "NAME",
     "add a phase with every call of this function; * stands for any text; may be repeated"},
    {KEY_counter, 0, "NAME=REGEX",
     "add up the numbers that the first group matches in the output; may be repeated"},
    {KEY_counters_from, 0, "FILE",
     "take counters from a statistics file that the benchmark writes; may be repeated"},
    {0},
};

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
     "take all random bytes from this seed, so that every run makes the same ids and keys; by "
     "default only the seeds of hash tables are fixed, and with off nothing is"},
    {KEY_I1, 0, "SIZE,WAYS,LINE", "the instruction cache (default 32768,8,64)"},
    {KEY_D1, 0, "SIZE,WAYS,LINE", "the data cache (default 32768,8,64)"},
    {KEY_LL, 0, "SIZE,WAYS,LINE", "the last-level cache (default 8388608,16,64)"},
    {KEY_valgrind, 0, "FILE", "the valgrind to use"},
    {KEY_valgrind_arg, 0, "OPTION", "pass an option to valgrind; may be repeated"},
    {0},
};

bool runner_read_jobs(const Settings *settings, int64_t *jobs, GError **error)
{
    bool automatic = strcmp(settings_text(settings, KEY_jobs, ""), "auto") == 0;
    *jobs = automatic ? count_usable_processors() : 1;
    if (automatic)
        return true;
    return settings_number(settings, KEY_jobs, 1, JOB_LIMIT, jobs, error);
}

bool runner_select(const GPtrArray *targets, const Regex *filter, Shard shard, GPtrArray *selected)
{
    bool is_any_matched = false;
    for (size_t i = 0; i < targets->len; i++) {
        Target *target = targets->pdata[i];
        bool is_matched = regex_filter_keeps(filter, target->name);
        is_any_matched |= is_matched;
        if (is_matched && shard_holds(shard, target->name))
            g_ptr_array_add(selected, target);
    }
    return is_any_matched;
}

typedef struct {
    MeasurementSink *sink;
    void *context;
    int64_t started_us;
    bool shows_progress;
    bool is_quiet;
} Runner;

static bool deliver(Measurement *measurement, void *context, GError **error)
{
    const Runner *runner = context;
    if (!runner->is_quiet)
        console_messages(measurement->messages);
    return runner->sink(measurement, runner->context, error);
}

static void show_progress(Progress progress, void *context)
{
    const Runner *runner = context;
    int64_t spent_us = g_get_monotonic_time() - runner->started_us;
    int seconds = (int)(spent_us / G_USEC_PER_SEC);
    g_autofree char *left = console_time_left(spent_us, progress.done, progress.total);
    g_autofree char *line =
        g_strdup_printf("[%zu/%zu] %d:%02d%s %s", progress.done + 1, progress.total, seconds / 60,
                        seconds % 60, left, progress.running);
    if (runner->shows_progress)
        console_progress(line);
}

static void echo(Slice bytes)
{
    descriptor_write_all(STDERR_FILENO, bytes);
}

static bool run_round(Round round, const Arguments *arguments, size_t jobs, Runner runner,
                      GError **error)
{
    runner.started_us = g_get_monotonic_time();
    runner.shows_progress = !settings_flag(arguments->settings, KEY_show_output);
    PoolObserver observer = {deliver, show_progress, &runner};
    bool is_whole =
        pool_run(round, jobs, &(RunContext){echo, arguments->interrupt}, &observer, error);
    console_progress("");
    return is_whole && !arguments->interrupt->is_requested;
}

bool runner_run(const Plan *plan, const Arguments *arguments, size_t jobs, MeasurementSink *sink,
                void *context, GError **error)
{
    console_messages(plan->warnings);
    return interrupt_watch(arguments->interrupt, error) &&
           run_round((Round){plan->benchmarks, 0}, arguments, jobs,
                     (Runner){sink, context, .is_quiet = false}, error);
}

bool runner_run_round(Round round, const Arguments *arguments, size_t jobs, MeasurementSink *sink,
                      void *context, GError **error)
{
    return run_round(round, arguments, jobs, (Runner){sink, context, .is_quiet = true}, error);
}

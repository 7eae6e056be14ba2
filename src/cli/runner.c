#include "cli/runner.h"

#include "cli/console.h"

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
     "run each benchmark of a framework N times (default: 100, 1 for PHPUnit, or phpbench's "
     "revolutions)"},
    {KEY_timeout, 0, "TIME", "stop a run after so many seconds, or 10m, or 2h"},
    {KEY_stdin, 0, "FILE", "the benchmark's standard input (default: empty)"},
    {KEY_expect, 0, "REGEX", "fail a run whose output does not match; may be repeated"},
    {KEY_show_output, 0, NULL, "copy the benchmark's output to standard error"},
    {KEY_env, 0, "NAME[=VALUE]",
     "pass or set a variable in the clean environment; may be repeated"},
    {KEY_c_functions, 0, NULL, "in a profile of a script, name the interpreter's C functions"},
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

const Option revision_options[] = {
    {KEY_build, 0, "COMMAND", "a shell command that makes each revision ready, such as make"},
    {KEY_copy, 0, "PATH",
     "give each revision the work tree's copy of this, such as vendor; may be repeated"},
    {KEY_incremental, 0, NULL,
     "trust the build to follow every change, and go on from the last revision's"},
    {KEY_fresh, 0, NULL, "forget earlier builds and remembered rows first"},
    {0},
};

const Option timing_options[] = {
    {KEY_no_timing, 0, NULL, "judge by the counts alone, and make no native runs"},
    {0},
};

Runner runner_on_console(const Arguments *arguments)
{
    return (Runner){&console_observer, arguments->interrupt, .jobs = 1,
                    .shows_output = settings_flag(arguments->settings, KEY_show_output)};
}

#include "cli/console.h"
#include "cli/gate.h"
#include "cli/inputs.h"
#include "cli/phase_log.h"
#include "cli/recorder.h"
#include "run/interrupt.h"
#include "run/pool.h"
#include "run/targets.h"
#include "store/profile_writer.h"

#include <unistd.h>

enum { JOB_LIMIT = 1024 };

static const Option run_options[] = {
    {"jobs", 'j', "N|auto", "run N benchmarks at once (default 1, as they may share files)"},
    {"profiles", 0, "DIR", "keep a profile of each run in DIR, to name functions by later"},
    {"baseline", 0, "FILE", "compare with the latest rows in FILE, and exit 1 on a regression"},
    {"runs", 0, "N", "run each benchmark N times, with a row for each"},
    {"warmup", 0, "N", "first run each benchmark N times unrecorded"},
    {"phases", 0, NULL,
     "add a row for each phase: PHP's startup, script and shutdown, and those that the benchmark "
     "marks"},
    {"phase-log", 0, "FILE", "as --phases, and write a CSV row for each single call to FILE"},
    {"counter", 0, "NAME=REGEX",
     "add up the numbers that the first group matches in the output; may be repeated"},
    {"counters-from", 0, "FILE",
     "take counters from a statistics file that the benchmark writes; may be repeated"},
    {0},
};

static const Option benchmark_options[] = {
    {"interpreter", 0, "COMMAND", "run scripts with this, such as 'php -d opcache.jit=on'"},
    {"timeout", 0, "TIME", "stop a run after so many seconds, or 10m, or 2h"},
    {"stdin", 0, "FILE", "the benchmark's standard input (default: empty)"},
    {"expect", 0, "REGEX", "fail a run whose output does not match; may be repeated"},
    {"show-output", 0, NULL, "copy the benchmark's output to standard error"},
    {"env", 0, "NAME[=VALUE]", "pass or set a variable in the clean environment; may be repeated"},
    {"keep-env", 0, NULL, "pass the whole environment; counts then depend on it"},
    {"seed", 0, "N", "make the system's random bytes repeat, cryptographic ones too"},
    {"tool", 0, "cachegrind|callgrind|native",
     "what measures (default cachegrind); native takes real time and memory"},
    {"I1", 0, "SIZE,WAYS,LINE", "the instruction cache (default 32768,8,64)"},
    {"D1", 0, "SIZE,WAYS,LINE", "the data cache (default 32768,8,64)"},
    {"LL", 0, "SIZE,WAYS,LINE", "the last-level cache (default 8388608,16,64)"},
    {"valgrind", 0, "FILE", "the valgrind to use"},
    {"valgrind-arg", 0, "OPTION", "pass an option to valgrind; may be repeated"},
    {0},
};

typedef struct {
    Recorder *recorder;
    PhaseLog *phase_log; /* or NULL */
    int64_t started_us;
    bool shows_progress;
} Delivery;

static bool keep_profile(const Delivery *delivery, Measurement *measurement, GError **error)
{
    Result row = *(const Result *)measurement->rows->pdata[0];
    g_autofree char *path =
        profile_keep(measurement->profile, measurement->benchmark->profile_folder,
                     recorder_time(delivery->recorder), row.benchmark, error);
    if (!path)
        return false;
    row.profile = path;
    results_replace(measurement->rows, 0, &row);
    return true;
}

static bool deliver(Measurement *measurement, void *context, GError **error)
{
    const Delivery *delivery = context;
    console_messages(measurement->messages);
    if (delivery->phase_log)
        phase_log_add(delivery->phase_log, measurement, recorder_time(delivery->recorder));
    /* The row is saved even if its profile cannot be. */
    bool kept = !measurement->profile || keep_profile(delivery, measurement, error);
    return recorder_add(delivery->recorder, measurement->rows, kept ? error : NULL) && kept;
}

static void show_progress(Progress progress, void *context)
{
    const Delivery *delivery = context;
    int seconds = (int)((g_get_monotonic_time() - delivery->started_us) / G_USEC_PER_SEC);
    g_autofree char *line =
        g_strdup_printf("[%zu/%zu] %d:%02d %s", progress.done + 1, progress.total, seconds / 60,
                        seconds % 60, progress.running);
    if (delivery->shows_progress)
        console_progress(line);
}

static void echo(Slice bytes)
{
    descriptor_write_all(STDERR_FILENO, bytes);
}

static bool read_jobs(const Settings *settings, int64_t *jobs, GError **error)
{
    bool automatic = strcmp(settings_text(settings, "jobs", ""), "auto") == 0;
    *jobs = automatic ? g_get_num_processors() : 1;
    return automatic || settings_number(settings, "jobs", 1, JOB_LIMIT, jobs, error);
}

static bool make_plan(Plan *plan, const Arguments *arguments, GError **error)
{
    if (arguments->operands[0])
        return targets_add_files(plan, arguments->operands, arguments->trailing,
                                 arguments->settings, error);
    if (arguments->trailing[0])
        return targets_add_command(plan, arguments->trailing, arguments->settings, error);
    return error_set(error, "nothing to run; name a script, or put a command after --");
}

static Results *read_baseline(const char *path, BatchPicker *picker, GError **error)
{
    if (!input_read_history(path, batch_picker_add, picker, error))
        return NULL;
    g_autoptr(Results) rows = batch_picker_latest_good(picker);
    if (rows->len > 0)
        return g_steal_pointer(&rows);
    error_set(error, "%s has no rows to compare with; make some with benchcli run -o %s", path,
              path);
    return NULL;
}

static ExitCode measure_all(const Plan *plan, const Gate *gate, GateSide baseline, GError **error)
{
    const Settings *settings = gate->settings;
    int64_t jobs = 1;
    g_autoptr(Recorder) recorder =
        read_jobs(settings, &jobs, error) ? recorder_open(settings, error) : NULL;
    if (!recorder || !interrupt_install(error))
        return EXIT_TROUBLE;
    const char *log_path = settings_text(settings, "phase-log", NULL);
    g_autoptr(PhaseLog) log = log_path ? phase_log_open(log_path, error) : NULL;
    if (log_path && !log)
        return EXIT_TROUBLE;
    Delivery delivery = {recorder, log, g_get_monotonic_time(),
                         !settings_flag(settings, "show-output")};
    PoolObserver observer = {deliver, show_progress, echo, &delivery};
    bool is_whole = pool_run(plan, (size_t)jobs, &observer, error) &&
                    (!log || phase_log_commit(log, error)) && !interrupt_is_requested();
    console_progress("");
    GateSide measured = {recorder_rows(recorder), settings_text(settings, "output", "-")};
    if (!is_whole || !baseline.rows || measured.rows->len == 0)
        return recorder_finish(recorder, NULL, EXIT_DONE);
    g_autoptr(Report) comparison = report_new();
    return recorder_finish(recorder, comparison,
                           gate_compare(gate, baseline, measured, comparison, error));
}

static ExitCode run(const Arguments *arguments, GError **error)
{
    g_autoptr(Gate) gate = gate_new(arguments->settings, error);
    g_autoptr(Plan) plan = gate ? plan_new(gate->filter) : NULL;
    if (!plan || !make_plan(plan, arguments, error))
        return EXIT_TROUBLE;
    if (plan->benchmarks->len == 0) {
        error_set(error, "no benchmark's name matches --filter");
        return EXIT_TROUBLE;
    }
    const char *path = settings_text(arguments->settings, "baseline", NULL);
    g_autoptr(BatchPicker) picker = batch_picker_new(NULL, gate->filter);
    g_autoptr(Results) baseline = path ? read_baseline(path, picker, error) : NULL;
    return path && !baseline ? EXIT_TROUBLE
                             : measure_all(plan, gate, (GateSide){baseline, path}, error);
}

const Command command_run = {
    .name = "run",
    .summary = "measure scripts, executables or a command",
    .usage = "[OPTION]... [TARGET]... [-- ARG...]\n[OPTION]... -- COMMAND [ARG]...",
    .description = "Measures each TARGET: a script, an executable, or a folder of scripts. Each "
                   "ARG is passed to every target. Prints a summary on a terminal, and CSV rows "
                   "elsewhere.",
    .options = {recorder_options, format_options, run_options, benchmark_options, limit_options,
                gate_options},
    .takes_trailing = true,
    .run = run,
};

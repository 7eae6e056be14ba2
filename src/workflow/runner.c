#include "workflow/runner.h"

#include "run/process/process.h"

enum { JOB_LIMIT = 1024 };

bool runner_read_jobs(Runner *runner, const Settings *settings, GError **error)
{
    bool automatic = strcmp(settings_text(settings, KEY_jobs, ""), "auto") == 0;
    runner->jobs = automatic ? count_usable_processors() : 1;
    if (automatic)
        return true;
    return settings_number(settings, KEY_jobs, 1, JOB_LIMIT, &runner->jobs, error);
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
    const Runner *runner;
    MeasurementSink *sink;
    void *context;
    bool is_quiet;
    int64_t started_us;
} Delivery;

static bool deliver(Measurement *measurement, void *context, GError **error)
{
    const Delivery *delivery = context;
    if (!delivery->is_quiet)
        observer_messages(delivery->runner->observer, measurement->messages);
    return delivery->sink(measurement, delivery->context, error);
}

static void show_progress(Progress progress, void *context)
{
    const Delivery *delivery = context;
    int64_t spent_us = g_get_monotonic_time() - delivery->started_us;
    int seconds = (int)(spent_us / G_USEC_PER_SEC);
    g_autofree char *left = progress_time_left(spent_us, progress.done, progress.total);
    g_autofree char *line =
        g_strdup_printf("[%zu/%zu] %d:%02d%s %s", progress.done + 1, progress.total, seconds / 60,
                        seconds % 60, left, progress.running);
    if (!delivery->runner->shows_output)
        delivery->runner->observer->progress(line);
}

static bool run_round(Round round, Delivery delivery, GError **error)
{
    const Runner *runner = delivery.runner;
    delivery.started_us = g_get_monotonic_time();
    RunContext context = {runner->observer->output, runner->interrupt};
    bool is_whole = pool_run(round, (size_t)runner->jobs, &context,
                             &(PoolObserver){deliver, show_progress, &delivery}, error);
    runner->observer->progress("");
    return is_whole && !runner->interrupt->is_requested;
}

bool runner_run(const Runner *runner, const Plan *plan, MeasurementSink *sink, void *context,
                GError **error)
{
    observer_messages(runner->observer, plan->warnings);
    return interrupt_watch(runner->interrupt, error) &&
           run_round((Round){plan->benchmarks, 0},
                     (Delivery){runner, sink, context, .is_quiet = false}, error);
}

bool runner_run_round(const Runner *runner, Round round, MeasurementSink *sink, void *context,
                      GError **error)
{
    return run_round(round, (Delivery){runner, sink, context, .is_quiet = true}, error);
}

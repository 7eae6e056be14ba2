#include "run/framework_time.h"

#include "probe/protocol.h"

#include <math.h>

static bool take_marked_timer(PhaseTree *phases, RunData *data)
{
    const Phase *timer = g_hash_table_lookup(phases->by_path, WANTS_TIMER);
    if (!timer)
        return false;
    data->counts.wall_us = timer->tally.counts.wall_us;
    data->counts.cpu_us = timer->tally.counts.cpu_us;
    if (data->counts.time_us != NO_NUMBER)
        data->counts.time_us = timer->tally.counts.time_us;
    phase_tree_reset(phases);
    return true;
}

/* The benchmark itself may have printed what looks like a time. */
static bool is_possible(double microseconds)
{
    return microseconds >= 0 && microseconds < 365.0 * G_TIME_SPAN_DAY;
}

static bool take_printed_time(const Benchmark *benchmark, const char *output, RunData *data)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    FrameworkTime time;
    if (!benchmark->framework->read_time(lines, benchmark->tool->identity, &time))
        return false;
    Counts *counts = &data->counts;
    double to_total_us = (double)time.iterations / 1000;
    if (time.iterations < 1 || !is_possible(time.wall_ns * to_total_us) ||
        !(isnan(time.cpu_ns) || is_possible(time.cpu_ns * to_total_us)))
        return false;
    ObservedTimes part =
        observed_times_of_part(data->times, llround(time.wall_ns * to_total_us),
                               isnan(time.cpu_ns) ? NO_NUMBER : llround(time.cpu_ns * to_total_us));
    counts->wall_us = part.wall;
    counts->cpu_us = part.cpu;
    if (counts->time_us != NO_NUMBER)
        counts->time_us = unloaded_time(part);
    counts->calls = time.iterations;
    return true;
}

void framework_time_apply(const Benchmark *benchmark, const char *output, PhaseTree *phases,
                          RunData *data)
{
    if (benchmark->framework->read_time ? !take_printed_time(benchmark, output, data)
                                        : !take_marked_timer(phases, data))
        run_data_fail(data, "%s gave no time for it", benchmark->framework->name);
}

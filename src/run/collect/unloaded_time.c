#include "run/collect/unloaded_time.h"

#include "base/number.h"

#include <math.h>

ObservedTimes observed_times_between(ObservedTimes start, ObservedTimes end)
{
    return (ObservedTimes){
        number_difference(start.wall, end.wall),     number_difference(start.cpu, end.cpu),
        number_difference(start.queued, end.queued), number_difference(start.idle, end.idle),
        number_difference(start.busy, end.busy),     number_difference(start.usable, end.usable)};
}

static double count_parallel_threads(ObservedTimes times)
{
    return times.busy > 0 ? fmax(1, (double)times.usable / (double)times.busy) : 1;
}

/* For one thread the first is exact. Where threads overlap it is too low, and the samples tell. */
static double find_waiting(ObservedTimes times)
{
    double unexplained = (double)times.wall - (double)times.cpu - (double)times.queued;
    double most = (double)times.wall - (double)times.cpu / count_parallel_threads(times);
    return fmax(0, fmax(unexplained, fmin((double)times.idle, most)));
}

int64_t unloaded_time(ObservedTimes times)
{
    double time = find_waiting(times) + (double)times.cpu / count_parallel_threads(times);
    return llround(fmax(0, fmin(time, (double)times.wall)));
}

ObservedTimes observed_times_of_part(ObservedTimes whole, int64_t wall, int64_t cpu)
{
    wall = MIN(wall, whole.wall);
    /* Beside other threads, a framework's CPU time may be that of only one. */
    if (cpu != NO_NUMBER && whole.idle + whole.busy == 0)
        return (ObservedTimes){wall, cpu, .queued = CLAMP(wall - cpu, 0, whole.queued)};
    double busy = fmax((double)whole.wall - find_waiting(whole), 1);
    double share = fmin(1, (double)wall / busy);
    return (ObservedTimes){wall,
                           number_scale(whole.cpu, share),
                           number_scale(whole.queued, share),
                           MAX(wall - llround(busy), 0),
                           whole.busy,
                           whole.usable};
}

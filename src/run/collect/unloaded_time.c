#include "run/collect/unloaded_time.h"

#include "base/number.h"

#include <math.h>

static double count_runnable_threads(ObservedTimes times)
{
    return fmax(1, (double)(times.cpu + times.queued) / (double)MAX(times.wall, 1));
}

int64_t unloaded_time(ObservedTimes times, int64_t processors)
{
    return MAX(times.wall - times.cpu - times.queued, 0) +
           llround((double)times.cpu / fmin(count_runnable_threads(times), (double)processors));
}

ObservedTimes observed_times_of_part(ObservedTimes whole, int64_t wall, int64_t cpu)
{
    const double several = 1.1;
    double threads = count_runnable_threads(whole);
    wall = MIN(wall, whole.wall);
    /* A framework's CPU time may be that of one thread. */
    if (cpu != NO_NUMBER && threads < several)
        return (ObservedTimes){wall, cpu, CLAMP(wall - cpu, 0, whole.queued)};
    double share = fmin(1, (double)wall * threads / (double)MAX(whole.cpu + whole.queued, 1));
    return (ObservedTimes){wall, number_scale(whole.cpu, share), number_scale(whole.queued, share)};
}

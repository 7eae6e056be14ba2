#include "workflow/time_causes.h"

#include "run/revision/relocate.h"
#include "run/tool/native/sampler.h"

#include <math.h>

enum { ENOUGH_SAMPLES = 1000, MOST_SAMPLED_RUNS = 50, LONGEST_SAMPLING_US = 3 * G_USEC_PER_SEC };

enum { NS_PER_US = 1000 };

/* A server is no slower for a client under valgrind, so the engine can time each system call. */
static Profile *profile_waiting(const RevisionRunner *runner, const RevisionRun *run,
                                const Benchmark *paired, Remake purpose)
{
    g_autoptr(GError) error = NULL;
    relocate_environment(runner->project, run->revision.checkout);
    g_autoptr(Benchmark) benchmark = plan_remake(run->plan, paired->target, purpose, &error);
    g_autoptr(Measurement) measurement =
        benchmark ? measure(benchmark, &(RunContext){NULL, runner->base.interrupt}, &error) : NULL;
    return measurement ? g_steal_pointer(&measurement->profile) : NULL;
}

static Profile *profile_cpu(const RevisionRunner *runner, const Benchmark *paired, double cpu_us)
{
    g_autoptr(Sampler) sampler = paired->tool->paired.sampler = sampler_new();
    int64_t deadline = g_get_monotonic_time() + LONGEST_SAMPLING_US;
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < MOST_SAMPLED_RUNS && sampler_count(sampler) < ENOUGH_SAMPLES &&
                       g_get_monotonic_time() < deadline;
         i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Measurement) run =
            measure(paired, &(RunContext){NULL, runner->base.interrupt}, &error);
        is_ok = run && measurement_is_ok(run);
    }
    paired->tool->paired.sampler = NULL;
    return is_ok ? sampler_take_profile(sampler, llround(cpu_us * NS_PER_US)) : NULL;
}

/* Samples of an interpreter would name its own functions, and not the script's. */
static bool wants_profiles(const PairedRuns *job, const Timing *timing, bool is_of_waiting)
{
    const Benchmark *benchmark = job->sides[SIDE_AFTER];
    return timing->finding == CLOCK_SLOWER && timing_is_of_waiting(timing) == is_of_waiting &&
           (is_of_waiting || (job->accusations == 0 &&
                              (!benchmark->program->language ||
                               settings_flag(benchmark->target->settings, KEY_c_functions))));
}

static bool profile_parts(const RevisionRunner *runner, RevisionRun *const sides[SIDE_COUNT],
                          const PairedRuns *job, Timings *timings, size_t first, bool is_of_waiting,
                          GError **error)
{
    const char *paths[SIDE_COUNT] = {NULL, NULL};
    for (size_t i = first; i < timings->parts->len; i++) {
        Timing *timing = timings->parts->pdata[i];
        if (!wants_profiles(job, timing, is_of_waiting))
            continue;
        const Timing *whole = timings->parts->pdata[first];
        for (Side side = 0; side < SIDE_COUNT && !paths[SIDE_AFTER]; side++) {
            runner->base.observer->progress("finding the cause");
            double cpu_us = whole->scale * whole->medians[SIDE_BEFORE].cpu *
                            (side == SIDE_BEFORE ? 1 : 1 + whole->cpu.middle / 100);
            g_autoptr(Profile) profile =
                is_of_waiting
                    ? profile_waiting(runner, sides[side], job->sides[side],
                                      timing_is_of_locks(timing) ? REMAKE_LOCKS : REMAKE_WAITING)
                    : profile_cpu(runner, job->sides[side], cpu_us);
            g_autofree char *path =
                profile ? revision_run_keep_profile(runner, sides[side], profile, job->name, error)
                        : NULL;
            if (!path)
                return !profile;
            paths[side] = g_string_chunk_insert(timings->strings, path);
        }
        memcpy(timing->profiles, paths, sizeof paths);
        timing->event = is_of_waiting ? metrics[METRIC_sleep_us].name : SAMPLED_EVENT;
        timing->event_per_us = is_of_waiting ? 1 : NS_PER_US;
    }
    return true;
}

bool time_causes_profile(const RevisionRunner *runner, RevisionRun *const sides[SIDE_COUNT],
                         PairedRuns *job, Timings *timings, size_t first, GError **error)
{
    return profile_parts(runner, sides, job, timings, first, true, error) &&
           profile_parts(runner, sides, job, timings, first, false, error);
}

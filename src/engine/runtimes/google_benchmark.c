/* Follows the timers of Google Benchmark. */
#include "engine/core/loaded_code.h"
#include "engine/core/options.h"
#include "engine/runtimes/calibration.h"
#include "engine/runtimes/runtime.h"
#include "engine/system/process.h"
#include "engine/system/timer.h"

/* Google Benchmark runs all that have one name. Each keeps its arguments at an address of its own.
 */
static struct {
    Addr arguments;
    int64_t place;
    bool counts;
} google;

static void run_own_timer(GuestState *guest UNUSED)
{
    timer_set_own(true);
}

static void start_own(GuestState *guest UNUSED)
{
    if (google.counts)
        hooks_call_on_return(run_own_timer);
}

static void stop_own(GuestState *guest UNUSED)
{
    timer_set_own(false);
}

/* A round is one call of the benchmark, in each of its threads. */
static struct {
    int64_t count;
    bool has_finished;
} rounds = {0, true};

/*
 * The first round warms up, and the second is measured. A benchmark that asks for a least time
 * would go on with further rounds for ever.
 */
static void start_round(Addr *iterations)
{
    if (rounds.has_finished && ++rounds.count > 2) {
        process_end();
        VG_(exit)(0);
    }
    if (rounds.has_finished) {
        timer_forget_own();
        timer_reset();
    }
    timer_set_own(false);
    rounds.has_finished = false;
    if (rounds.count == 1)
        *iterations = 1;
    else if (options.iterations > 0)
        *iterations = (Addr)options.iterations;
}

/* The functions given to Setup and Teardown get a state too, but with no timer. */
static void note_state(Addr *iterations, Addr arguments, Addr timer)
{
    google.place += arguments != google.arguments;
    google.arguments = arguments;
    google.counts = google.place == VG_(strtoll10)(options.benchmark, NULL);
    if (google.counts && timer)
        start_round(iterations);
}

static void make_old_state(GuestState *guest)
{
    note_state(guest_argument(guest, 1), *guest_argument(guest, 2), *guest_argument(guest, 5));
}

/* Since 1.8, the benchmark's name comes first. */
static void make_state(GuestState *guest)
{
    note_state(guest_argument(guest, 2), *guest_argument(guest, 3), *guest_argument(guest, 6));
}

static void finish_round(GuestState *guest)
{
    rounds.has_finished = true;
    stop_own(guest);
}

static void report_calibration(GuestState *guest UNUSED)
{
    calibration_report_unless_fixed("-benchmark_min_time");
}

#define START_FUNCTION "_ZN9benchmark5State16StartKeepRunningEv"

static void init(void)
{
    static const NamedHook timers[] = {
        HOOK("_ZN9benchmark5StateC1El*", make_old_state),
        HOOK("_ZN9benchmark5StateC1ENS*", make_state),
        HOOK(START_FUNCTION, start_own),
        HOOK("_ZN9benchmark5State17FinishKeepRunningEv", finish_round),
        HOOK("_ZN9benchmark5State11PauseTimingEv", stop_own),
        HOOK("_ZN9benchmark5State12ResumeTimingEv", start_own),
        {0}};
    static const NamedHook start[] = {HOOK(START_FUNCTION, report_calibration), {0}};
    static const HookSet in_charge = {NULL, timers, NULL};
    static const HookSet not_in_charge = {NULL, start, NULL};
    loaded_code_watch(options.timer != TIMER_NONE ? &in_charge : &not_in_charge);
}

const Runtime google_benchmark_runtime = {.init = init};

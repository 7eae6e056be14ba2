#include "engine/frameworks.h"

#include "engine/channel.h"
#include "engine/options.h"
#include "engine/process.h"
#include "engine/text.h"
#include "engine/timer.h"

/* The value of the program's last argument that starts with `option`, or NULL. */
static const char *find_argument(const char *option)
{
    const char *found = NULL;
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++) {
        const char *argument = *(HChar **)VG_(indexXA)(VG_(args_for_client), i);
        const char *value =
            skip_prefix(argument + (argument[0] == '-' && argument[1] == '-'), option);
        if (value && *value == '=')
            found = value + 1;
        else if (value && !*value && i + 1 < VG_(sizeXA)(VG_(args_for_client)))
            found = *(HChar **)VG_(indexXA)(VG_(args_for_client), i + 1);
    }
    return found;
}

/* Both take a number of iterations, as in 100x, in place of a time. */
static void report_unless_fixed(const char *time_option)
{
    const char *time = find_argument(time_option);
    if (!time || !has_suffix(time, "x"))
        channel_send(ENGINE_CALIBRATES, NULL, 0, NULL);
}

void frameworks_check_go_arguments(void)
{
    const char *wanted = find_argument("-test.bench");
    if (options.timer == TIMER_NONE && wanted && *wanted)
        report_unless_fixed("-test.benchtime");
}

static void run_timer(GuestState *guest UNUSED)
{
    timer_set_running(true);
}

/* Starting a timer is the framework's own work. */
static void start(GuestState *guest)
{
    hooks_call_on_return(guest, run_timer);
}

static void stop(GuestState *guest UNUSED)
{
    timer_set_running(false);
}

static void run_own_timer(GuestState *guest UNUSED)
{
    timer_set_own(true);
}

static void start_own(GuestState *guest)
{
    hooks_call_on_return(guest, run_own_timer);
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
static void start_round(ULong *iterations)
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
        *iterations = (ULong)options.iterations;
}

/* Since 1.8, the benchmark's name comes before the number. */
static void make_old_state(GuestState *guest)
{
    start_round(&guest->guest_RSI);
}

static void make_state(GuestState *guest)
{
    start_round(&guest->guest_RDX);
}

static void finish_round(GuestState *guest)
{
    rounds.has_finished = true;
    stop_own(guest);
}

static void report_google(GuestState *guest UNUSED)
{
    report_unless_fixed("-benchmark_min_time");
}

/* The testing.B that ran last. The one around a sub-benchmark has a timer too. */
static Addr go_benchmark;
static bool has_launched;

static void run_go(GuestState *guest)
{
    if (!has_launched)
        go_benchmark = guest->guest_RAX;
    stop(guest);
}

/* A sibling whose name is the start of the wanted one runs once too, but is not launched. */
static void launch_go(GuestState *guest)
{
    go_benchmark = guest->guest_RAX;
    has_launched = true;
}

static void skip_go(GuestState *guest)
{
    if (guest->guest_RAX != go_benchmark)
        return;
    stop(guest);
    timer_reset();
}

static void start_go(GuestState *guest)
{
    if (guest->guest_RAX == go_benchmark && !timer_is_running())
        start(guest);
}

static void stop_go(GuestState *guest)
{
    if (guest->guest_RAX == go_benchmark)
        stop(guest);
}

static void reset_go(GuestState *guest)
{
    if (guest->guest_RAX != go_benchmark)
        return;
    if (timer_is_running())
        start(guest);
    stop(guest);
    timer_reset();
}

/* It wakes by the clock. */
static void start_go_monitor(GuestState *guest UNUSED)
{
    timer_ignore_thread(VG_(get_running_tid)());
}

Hook *frameworks_find_hook(Function function)
{
    static Hook *const hooks[FUNCTION_COUNT] = {[FUNCTION_GOOGLE_OLD_STATE] = make_old_state,
                                                [FUNCTION_GOOGLE_STATE] = make_state,
                                                [FUNCTION_GOOGLE_START] = start_own,
                                                [FUNCTION_GOOGLE_FINISH] = finish_round,
                                                [FUNCTION_GOOGLE_PAUSE] = stop_own,
                                                [FUNCTION_GOOGLE_RESUME] = start_own,
                                                [FUNCTION_GO_RUN] = run_go,
                                                [FUNCTION_GO_LAUNCH] = launch_go,
                                                [FUNCTION_GO_SKIP] = skip_go,
                                                [FUNCTION_GO_START] = start_go,
                                                [FUNCTION_GO_STOP] = stop_go,
                                                [FUNCTION_GO_RESET] = reset_go,
                                                [FUNCTION_GO_MONITOR] = start_go_monitor};
    if (options.timer == TIMER_NONE)
        return function == FUNCTION_GOOGLE_START ? report_google : NULL;
    return hooks[function];
}

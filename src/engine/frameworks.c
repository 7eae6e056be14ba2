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

static void start_own(GuestState *guest)
{
    if (google.counts)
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

/* The functions given to Setup and Teardown get a state too, but with no timer. */
static void note_state(ULong *iterations, Addr arguments, Addr timer)
{
    google.place += arguments != google.arguments;
    google.arguments = arguments;
    google.counts = google.place == VG_(strtoll10)(options.benchmark, NULL);
    if (google.counts && timer)
        start_round(iterations);
}

static void make_old_state(GuestState *guest)
{
    note_state(&guest->guest_RSI, guest->guest_RDX, guest->guest_R9);
}

/* Since 1.8, the benchmark's name comes first, which leaves no register for the timer. */
static void make_state(GuestState *guest)
{
    note_state(&guest->guest_RDX, guest->guest_RCX, ((const Addr *)guest->guest_RSP)[1]);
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

/* The testing.B that counts, or 0. Those around it and beside it have timers too. */
static Addr go_benchmark;

/* The name's place in a testing.B changes with Go's version, but is within its first words. */
static bool has_wanted_name(Addr benchmark)
{
    enum { WORD_COUNT = 48 };
    size_t length = VG_(strlen)(options.benchmark);
    const Addr *words = (const Addr *)benchmark;
    if (!is_readable(benchmark, WORD_COUNT * sizeof *words))
        return false;
    for (size_t i = 0; i + 1 < WORD_COUNT; i++)
        if (words[i + 1] == length && is_readable(words[i], length) &&
            VG_(memcmp)((const char *)words[i], options.benchmark, length) == 0)
            return true;
    return false;
}

static void run_go(GuestState *guest)
{
    go_benchmark = has_wanted_name(guest->guest_RAX) ? guest->guest_RAX : 0;
    stop(guest);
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
                                                [FUNCTION_GO_SKIP] = skip_go,
                                                [FUNCTION_GO_START] = start_go,
                                                [FUNCTION_GO_STOP] = stop_go,
                                                [FUNCTION_GO_RESET] = reset_go,
                                                [FUNCTION_GO_MONITOR] = start_go_monitor};
    if (options.timer == TIMER_NONE)
        return function == FUNCTION_GOOGLE_START ? report_google : NULL;
    return hooks[function];
}

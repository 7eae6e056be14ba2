#include "engine/runtimes/go/testing.h"

#include "engine/core/loaded_code.h"
#include "engine/core/options.h"
#include "engine/core/text.h"
#include "engine/runtimes/calibration.h"
#include "engine/system/timer.h"

static void run_timer(GuestState *guest UNUSED)
{
    timer_set_running(true);
}

/* Starting a timer is the framework's own work. */
static void start(GuestState *guest UNUSED)
{
    hooks_call_on_return(run_timer);
}

static void stop(GuestState *guest UNUSED)
{
    timer_set_running(false);
}

/* Go passes it where C returns a result. */
static Addr receiver_of(GuestState *guest)
{
    return *guest_register(guest, GUEST_RESULT);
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
    go_benchmark = has_wanted_name(receiver_of(guest)) ? receiver_of(guest) : 0;
    stop(guest);
}

static void skip_go(GuestState *guest)
{
    if (receiver_of(guest) != go_benchmark)
        return;
    stop(guest);
    timer_reset();
}

static void start_go(GuestState *guest)
{
    if (receiver_of(guest) == go_benchmark && !timer_is_running())
        start(guest);
}

static void stop_go(GuestState *guest)
{
    if (receiver_of(guest) == go_benchmark)
        stop(guest);
}

static void reset_go(GuestState *guest)
{
    if (receiver_of(guest) != go_benchmark)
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

void go_testing_init(void)
{
    static const NamedHook hooks[] = {HOOK("testing.(*B).runN", run_go),
                                      HOOK("testing.(*common).SkipNow", skip_go),
                                      HOOK("testing.(*B).StartTimer", start_go),
                                      HOOK("testing.(*B).StopTimer", stop_go),
                                      HOOK("testing.(*B).ResetTimer", reset_go),
                                      HOOK("runtime.sysmon", start_go_monitor),
                                      {0}};
    static const HookSet set = {NULL, hooks, NULL};
    if (options.timer != TIMER_NONE)
        loaded_code_watch(&set);
}

/* `go test` strips the programs that it runs, so they are known by their arguments. */
void go_testing_start(void)
{
    const char *wanted = calibration_find_argument("-test.bench");
    if (options.timer == TIMER_NONE && wanted && *wanted)
        calibration_report_unless_fixed("-test.benchtime");
}

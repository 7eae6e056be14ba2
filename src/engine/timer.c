#include "engine/timer.h"

#include "engine/channel.h"
#include "engine/counters.h"
#include "engine/options.h"
#include "engine/profile.h"
#include "engine/threads.h"

static bool is_running = true, is_in_ignored_thread;
static ThreadId ignored_thread = VG_INVALID_THREADID;

static void update(void)
{
    bool counts = is_running && !is_in_ignored_thread;
    if (counts == counters_are_counting())
        return;
    profile_set_recording(counts);
    counters_set_counting(counts);
}

void timer_init(void)
{
    timer_set_running(options.timer != TIMER_STOPPED);
}

void timer_set_running(bool runs)
{
    is_running = runs;
    update();
}

bool timer_is_running(void)
{
    return is_running;
}

void timer_reset(void)
{
    profile_send();
    EngineReading reading = threads_read(VG_(get_running_tid)());
    channel_send(ENGINE_TIMER_RESET, &reading, sizeof reading, NULL);
}

void timer_ignore_thread(ThreadId thread)
{
    ignored_thread = thread;
    timer_switch_to(VG_(get_running_tid)());
}

void timer_switch_to(ThreadId thread)
{
    is_in_ignored_thread = thread == ignored_thread;
    update();
}

void timer_before_exec(void)
{
    if (options.timer != TIMER_NONE)
        options_pass_on("--engine-timer=", is_running ? "running" : "stopped");
}

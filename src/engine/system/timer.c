#include "engine/system/timer.h"

#include "engine/core/channel.h"
#include "engine/core/options.h"
#include "engine/core/pages.h"
#include "engine/core/thread_limit.h"
#include "engine/profile/profile.h"
#include "engine/sim/totals.h"
#include "engine/system/memory.h"
#include "engine/system/threads.h"

static bool is_running = true;
static ThreadId ignored_thread = UINT32_MAX;

typedef enum { OWN_NONE, OWN_STOPPED, OWN_RUNNING } OwnTimer;

static uint8_t *own_timers; /* by ThreadId */
static size_t running_count;
static ThreadId current_thread;

static void update(void)
{
    OwnTimer own = own_timers ? own_timers[current_thread] : OWN_NONE;
    bool counts =
        own != OWN_NONE ? own == OWN_RUNNING : is_running && current_thread != ignored_thread;
    if (counts == totals_are_counting())
        return;
    profile_set_recording(counts);
    totals_set_counting(counts);
    memory_note_size();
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

void timer_set_own(bool runs)
{
    if (!own_timers)
        own_timers = pages_allocate(thread_limit);
    current_thread = VG_(get_running_tid)();
    running_count -= own_timers[current_thread] == OWN_RUNNING;
    running_count += runs;
    own_timers[current_thread] = runs ? OWN_RUNNING : OWN_STOPPED;
    timer_set_running(running_count > 0);
}

void timer_forget_own(void)
{
    if (own_timers)
        VG_(memset)(own_timers, OWN_NONE, VG_N_THREADS);
    running_count = 0;
    timer_set_running(false);
}

bool timer_is_running(void)
{
    return is_running;
}

void timer_reset(void)
{
    profile_send();
    EngineReading reading = threads_read(VG_(get_running_tid)());
    memory_restart_peak();
    channel_send(ENGINE_TIMER_RESET, &reading, sizeof reading, NULL);
}

void timer_ignore_thread(ThreadId thread)
{
    ignored_thread = thread;
    timer_switch_to(VG_(get_running_tid)());
}

void timer_switch_to(ThreadId thread)
{
    current_thread = thread;
    update();
}

void timer_before_exec(void)
{
    if (options.timer != TIMER_NONE)
        options_pass_on("--engine-timer=", is_running ? "running" : "stopped");
}

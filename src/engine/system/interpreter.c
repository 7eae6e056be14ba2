#include "engine/system/interpreter.h"

#include "engine/core/channel.h"
#include "engine/core/options.h"
#include "engine/profile/profile.h"
#include "engine/sim/totals.h"
#include "engine/system/memory.h"
#include "engine/system/threads.h"

typedef enum { STARTING, COMPILING, RUNNING, ENDING, LOST } State;

/* A program that never leaves STARTING is no interpreter, and has no overhead. */
static State state;
static EngineCosts state_start, overhead;
static uint64_t memory_at_start; /* it stands for the overhead in the peak */

static bool is_loaded, has_run_code;

bool interpreter_note_loaded(const LoadedCode *code UNUSED)
{
    return is_loaded = true;
}

bool interpreter_is_starting(void)
{
    return is_loaded && !has_run_code;
}

void interpreter_finish_starting(GuestState *guest UNUSED)
{
    has_run_code = true;
}

static void enter(State next)
{
    EngineCosts now = totals_read();
    if (state != RUNNING)
        events_add_between(overhead.events, &state_start, now);
    if (state == STARTING)
        memory_at_start = memory_private_size();
    state_start = now;
    state = next;
}

void interpreter_find_script(GuestState *guest UNUSED)
{
    if (state == STARTING)
        enter(COMPILING);
}

void interpreter_start_compiling(GuestState *guest UNUSED)
{
    if (state == STARTING || state == RUNNING)
        enter(COMPILING);
}

void interpreter_finish_compiling(GuestState *guest UNUSED)
{
    if (state == COMPILING)
        enter(RUNNING);
}

void interpreter_start_compiled_code(GuestState *guest)
{
    has_run_code = true;
    interpreter_finish_compiling(guest);
}

void interpreter_start_script(GuestState *guest UNUSED)
{
    has_run_code = true;
    if (state != LOST)
        enter(RUNNING);
}

/* A compilation that never ended means that this build has inlined the function that ends it. */
void interpreter_finish_script(GuestState *guest UNUSED)
{
    if (state == COMPILING)
        state = LOST;
    else if (state == RUNNING)
        enter(ENDING);
}

void interpreter_send_stage(const char *stage)
{
    if (!options.wants_phases || options.timer != TIMER_NONE)
        return;
    profile_send();
    EngineReading reading = threads_read(VG_(get_running_tid)());
    channel_send(ENGINE_STAGE, &reading, sizeof reading, stage);
}

void interpreter_send_overhead(void)
{
    if ((state != RUNNING && state != ENDING) || options.timer != TIMER_NONE)
        return;
    enter(state);
    overhead.events[EVENT_PEAK_MEMORY] = memory_at_start;
    channel_send(ENGINE_OVERHEAD, &overhead, sizeof overhead, NULL);
    overhead = (EngineCosts){0};
}

void interpreter_restart(void)
{
    state_start = overhead = (EngineCosts){0};
    memory_at_start = 0;
}

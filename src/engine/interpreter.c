#include "engine/interpreter.h"

#include "engine/channel.h"
#include "engine/counters.h"
#include "engine/options.h"
#include "engine/php/follow.h"
#include "engine/profile.h"
#include "engine/threads.h"
#include "probe/protocol.h"

typedef enum { STARTING, COMPILING, RUNNING, ENDING, LOST } State;

/* A program that never leaves STARTING is no interpreter, and has no overhead. */
static State state;
static EngineCosts state_start, overhead;

static void enter(State next)
{
    EngineCosts now = counters_read();
    for (size_t event = 0; state != RUNNING && event < ENGINE_EVENT_COUNT; event++)
        overhead.events[event] += now.events[event] - state_start.events[event];
    state_start = now;
    state = next;
}

void interpreter_start_compiling(Addr unused UNUSED)
{
    if (state == STARTING || state == RUNNING)
        enter(COMPILING);
}

void interpreter_finish_compiling(Addr unused UNUSED)
{
    if (state == COMPILING)
        enter(RUNNING);
}

void interpreter_start_script(Addr unused UNUSED)
{
    if (state != LOST)
        enter(RUNNING);
}

/* A compilation that never ended means that this build has inlined the function that ends it. */
void interpreter_finish_script(Addr unused UNUSED)
{
    if (state == COMPILING)
        state = LOST;
    else if (state == RUNNING)
        enter(ENDING);
}

static void send_stage(const char *stage)
{
    if (!options.wants_phases)
        return;
    profile_send();
    EngineReading reading = threads_read(VG_(get_running_tid)());
    channel_send(ENGINE_STAGE, &reading, sizeof reading, stage);
}

void interpreter_start_php_script(Addr unused)
{
    static bool has_started;
    if (!has_started)
        send_stage(STAGE_SCRIPT);
    has_started = true;
    interpreter_start_script(unused);
    php_follow_start_script();
}

void interpreter_start_php_compiling(Addr unused)
{
    interpreter_start_compiling(unused);
    php_follow_compile(unused);
}

void interpreter_finish_php_script(Addr unused)
{
    send_stage(STAGE_SHUTDOWN);
    interpreter_finish_script(unused);
    php_follow_shut_down();
}

void interpreter_send_overhead(void)
{
    if (state != RUNNING && state != ENDING)
        return;
    enter(state);
    channel_send(ENGINE_OVERHEAD, &overhead, sizeof overhead, NULL);
    overhead = (EngineCosts){0};
}

void interpreter_restart(void)
{
    state_start = overhead = (EngineCosts){0};
}

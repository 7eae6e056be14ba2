#include "engine/interpreter.h"

#include "engine/channel.h"
#include "engine/counters.h"
#include "engine/hooks.h"
#include "engine/options.h"
#include "engine/php/follow.h"
#include "engine/profile.h"
#include "engine/threads.h"
#include "probe/protocol.h"

typedef enum { STARTING, COMPILING, RUNNING, ENDING, LOST } State;

/* A program that never leaves STARTING is no interpreter, and has no overhead. */
static State state;
static EngineCosts state_start, overhead;

static bool is_loaded, has_run_code;

void interpreter_note_loaded(void)
{
    is_loaded = true;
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
    EngineCosts now = counters_read();
    for (size_t event = 0; state != RUNNING && event < ENGINE_EVENT_COUNT; event++)
        overhead.events[event] += now.events[event] - state_start.events[event];
    state_start = now;
    state = next;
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

void interpreter_start_python_code(GuestState *guest)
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

static PhpStage php_stage;

static void send_stage(const char *stage)
{
    if (!options.wants_phases || options.timer != TIMER_NONE)
        return;
    profile_send();
    EngineReading reading = threads_read(VG_(get_running_tid)());
    channel_send(ENGINE_STAGE, &reading, sizeof reading, stage);
}

static bool enter_php_stage(PhpStage next)
{
    static const char *const names[] = {PHP_STAGE_NAMES};
    bool has_begun = php_stage_advance(&php_stage, next);
    if (has_begun && !options.splits_requests)
        send_stage(names[next]);
    return has_begun;
}

void interpreter_start_php_request(GuestState *guest UNUSED)
{
    static unsigned count;
    char name[sizeof ENGINE_REQUEST_PHASE "4294967295"];
    VG_(sprintf)(name, ENGINE_REQUEST_PHASE "%u", ++count);
    if (options.splits_requests)
        send_stage(name);
    if (enter_php_stage(PHP_STAGE_STARTUP))
        php_follow_set_stage(PHP_STARTUP);
}

void interpreter_start_php_script(GuestState *guest)
{
    if (!enter_php_stage(PHP_STAGE_SCRIPT))
        return;
    interpreter_start_script(guest);
    php_follow_start_script();
}

void interpreter_start_php_compiling(GuestState *guest)
{
    if (php_stage == PHP_STAGE_SCRIPT)
        interpreter_start_compiling(guest);
    php_follow_compile(guest);
}

static void finish_php_request(GuestState *guest UNUSED)
{
    send_stage(STAGE_SHUTDOWN);
}

void interpreter_finish_php_script(GuestState *guest)
{
    if (!enter_php_stage(PHP_STAGE_SHUTDOWN))
        return;
    interpreter_finish_script(guest);
    php_follow_set_stage(PHP_SHUTDOWN);
    if (options.splits_requests)
        hooks_call_on_return(guest, finish_php_request);
}

void interpreter_send_overhead(void)
{
    if ((state != RUNNING && state != ENDING) || options.timer != TIMER_NONE)
        return;
    enter(state);
    channel_send(ENGINE_OVERHEAD, &overhead, sizeof overhead, NULL);
    overhead = (EngineCosts){0};
}

void interpreter_restart(void)
{
    state_start = overhead = (EngineCosts){0};
    options.splits_requests = false;
}

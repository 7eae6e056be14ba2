#include "engine/system/process.h"

#include "engine/core/channel.h"
#include "engine/core/loaded_code.h"
#include "engine/core/options.h"
#include "engine/core/stack_limit.h"
#include "engine/core/thread_numbers.h"
#include "engine/data/data.h"
#include "engine/profile/memory_holders.h"
#include "engine/profile/profile.h"
#include "engine/system/clock_use.h"
#include "engine/system/interpreter.h"
#include "engine/system/memory.h"
#include "engine/system/program_name.h"
#include "engine/system/random.h"
#include "engine/system/signals.h"
#include "engine/system/spawn.h"
#include "engine/system/threads.h"
#include "engine/system/timer.h"

static EngineFork last_fork;
static bool is_forking;
static const char *first_stage;

static void send_now(EngineMessage message, const void *body, size_t size)
{
    channel_send(message, body, size, NULL);
    channel_flush();
}

/* The profile goes first, or the child would send the same costs again. */
static void before_fork(ThreadId thread)
{
    enum { NANOSECONDS = 1000000000 };
    profile_send();
    /* The clock gives an id that an earlier program of this process has not used. */
    struct vki_timespec now = {0};
    SYSTEM_CALL(__NR_clock_gettime, VKI_CLOCK_MONOTONIC, (Addr)&now);
    last_fork.fork_id = MAX(now.tv_sec * NANOSECONDS + now.tv_nsec, last_fork.fork_id + 1);
    last_fork.parent = VG_(getpid)();
    last_fork.thread = thread_numbers_find(thread);
    is_forking = true;
    send_now(ENGINE_FORKING, &last_fork, sizeof last_fork);
}

static void after_fork_in_parent(ThreadId thread UNUSED)
{
    is_forking = false;
}

static void after_fork_in_child(ThreadId thread)
{
    is_forking = false;
    channel_follow_fork();
    memory_restart();
    threads_restart(thread);
    interpreter_restart();
    clock_use_restart();
    options.splits_requests = false;
    profile_restart();
    send_now(ENGINE_FORKED, &last_fork, sizeof last_fork);
}

void process_init(void)
{
    VG_(atfork)(before_fork, after_fork_in_parent, after_fork_in_child);
}

void process_set_first_stage(const char *stage)
{
    first_stage = stage;
}

void process_start(void)
{
    EngineStart start = {!loaded_code_has_symbols()};
    channel_send(ENGINE_START, &start, sizeof start, first_stage);
    channel_send(ENGINE_EVENTS, NULL, 0, event_descriptions);
}

void process_announce_translations(uint64_t key)
{
    last_fork.translations_key = key;
    send_now(ENGINE_TRANSLATIONS_KEY, &key, sizeof key);
}

static void send_last_counts(EngineMessage message, ThreadId thread)
{
    data_finish();
    profile_send();
    memory_holders_send();
    interpreter_send_overhead();
    clock_use_send();
    threads_send_activity();
    threads_send_last_readings();
    EngineReading reading = threads_read(thread);
    send_now(message, &reading, sizeof reading);
}

static bool is_exec(UInt number)
{
    return number == __NR_execve || number == __NR_execveat;
}

void process_before_system_call(const SystemCall *call)
{
    spawn_before_system_call(call);
    if (!is_exec(call->number))
        return;
    timer_before_exec();
    random_before_exec();
    signals_before_exec(call->thread);
    stack_limit_before_exec();
    program_name_before_exec(call);
    options_pass_on("--engine-requests=", "no");
    send_last_counts(ENGINE_EXEC, call->thread);
}

void process_after_system_call(const SystemCall *call)
{
    enum { IN_PROGRESS = 115 };
    spawn_after_system_call(call);
    if (call->number == __NR_connect &&
        (!sr_isError(call->result) || sr_Err(call->result) == IN_PROGRESS))
        channel_send(ENGINE_CONNECTED, NULL, 0, NULL);
    if (is_exec(call->number)) {
        signals_after_failed_exec(call->thread);
        send_now(ENGINE_EXEC_FAILED, NULL, 0);
    }
    if (is_forking)
        send_now(ENGINE_FORK_FAILED, &last_fork, sizeof last_fork);
    is_forking = false;
}

void process_end(void)
{
    spawn_end_process();
    send_last_counts(ENGINE_EXIT, VG_INVALID_THREADID);
}

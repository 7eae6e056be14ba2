#include "engine/process.h"

#include "engine/channel.h"
#include "engine/clock_seeds.h"
#include "engine/frameworks.h"
#include "engine/hash_seeds.h"
#include "engine/interpreter.h"
#include "engine/options.h"
#include "engine/profile.h"
#include "engine/random.h"
#include "engine/threads.h"
#include "engine/timer.h"

static EngineFork last_fork;
static bool is_forking;

static void send_now(EngineMessage message, const void *body, size_t size)
{
    channel_send(message, body, size, NULL);
    channel_flush();
}

/* The profile goes first, or the child would send the same costs again. */
static void before_fork(ThreadId thread)
{
    profile_send();
    /* The processor's clock gives an id that an earlier program of this process has not used. */
    last_fork.fork_id = (int64_t)__builtin_ia32_rdtsc();
    last_fork.parent = VG_(getpid)();
    last_fork.thread = threads_number(thread);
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
    threads_restart(thread);
    interpreter_restart();
    profile_restart();
    send_now(ENGINE_FORKED, &last_fork, sizeof last_fork);
}

void process_init(void)
{
    VG_(atfork)(before_fork, after_fork_in_parent, after_fork_in_child);
}

void process_start(void)
{
    EngineStart start = hooks_start_program();
    channel_send(ENGINE_START, &start, sizeof start, NULL);
    if (start.is_go) {
        hash_seeds_start_go();
        clock_seeds_start_go();
        frameworks_check_go_arguments();
    }
}

void process_announce_translations(uint64_t key)
{
    last_fork.translations_key = key;
    send_now(ENGINE_TRANSLATIONS_KEY, &key, sizeof key);
}

static void send_last_counts(EngineMessage message, ThreadId thread)
{
    profile_send();
    interpreter_send_overhead();
    threads_send_activity();
    threads_send_last_readings();
    EngineReading reading = threads_read(thread);
    send_now(message, &reading, sizeof reading);
}

static bool is_exec(UInt number)
{
    return number == __NR_execve || number == __NR_execveat;
}

void process_before_system_call(ThreadId thread, UInt number)
{
    if (!is_exec(number))
        return;
    timer_before_exec();
    random_before_exec();
    options_pass_on("--engine-requests=", "no");
    send_last_counts(ENGINE_EXEC, thread);
}

void process_after_system_call(UInt number, SysRes result)
{
    enum { IN_PROGRESS = 115 };
    if (number == __NR_connect && (!sr_isError(result) || sr_Err(result) == IN_PROGRESS))
        channel_send(ENGINE_CONNECTED, NULL, 0, NULL);
    if (is_exec(number))
        send_now(ENGINE_EXEC_FAILED, NULL, 0);
    if (is_forking)
        send_now(ENGINE_FORK_FAILED, &last_fork, sizeof last_fork);
    is_forking = false;
}

void process_end(void)
{
    send_last_counts(ENGINE_EXIT, VG_INVALID_THREADID);
}

#include "engine/core/options.h"
#include "engine/runtimes/node/follow.h"
#include "engine/runtimes/node/timer.h"
#include "engine/runtimes/runtime.h"
#include "engine/system/interpreter.h"
#include "engine/system/random.h"
#include "engine/system/sleeps.h"

/* V8's generator also seeds Math.random, so it stays as it is, and only these answers are fixed. */
static uint32_t identity_mask;

static void return_identity_hash(GuestState *guest)
{
    *guest_register(guest, GUEST_RESULT) = MAX(random_fixed_number() & identity_mask, 1);
}

static void make_identity_hash(GuestState *guest)
{
    identity_mask = (uint32_t)*guest_argument(guest, 1);
    hooks_call_on_return(return_identity_hash);
}

static void return_string_seed(GuestState *guest)
{
    *guest_register(guest, GUEST_RESULT) = random_fixed_number();
}

static void make_string_seed(GuestState *guest UNUSED)
{
    hooks_call_on_return(return_string_seed);
}

static void return_any_address(GuestState *guest)
{
    *guest_register(guest, GUEST_RESULT) = 0;
}

/* Its tables also hash addresses. Valgrind's own choice of them is the same in every run. */
static void choose_heap_address(GuestState *guest UNUSED)
{
    hooks_call_on_return(return_any_address);
}

static void refill_math_random(GuestState *guest UNUSED)
{
    random_note_use();
}

#define START_FUNCTION "_ZN4node14StartExecutionEPNS_11Environment*"

static void end_optimising(GuestState *guest)
{
    node_timer_end_optimising();
    node_follow_end_own_work(guest);
}

static bool is_node;

static bool note_node(const LoadedCode *code)
{
    is_node = true;
    return interpreter_note_loaded(code);
}

/* The first time that a thread waits for one of its locks, Abseil sleeps to time the processor. */
static bool note_abseil(const LoadedCode *code UNUSED)
{
    if (is_node)
        sleeps_ignore_system_calls();
    return false;
}

static void start_script(GuestState *guest)
{
    interpreter_finish_starting(guest);
    node_follow_start_script();
}

/* One function cannot have two hooks that wait for its return. */
static void start_optimising(GuestState *guest)
{
    bool has_paused = node_timer_start_optimising();
    if (node_follow_start_optimising(guest) || has_paused)
        hooks_call_on_return(end_optimising);
}

static void init(void)
{
    static const NamedHook stages[] = {
        HOOK(START_FUNCTION, start_script),
        HOOK("_ZN2v88internal8Compiler16CompileOptimizedE*", start_optimising),
        HOOK("_ZN2v88internal8Compiler19CompileOptimizedOSRE*", start_optimising),
        HOOK("_ZN2v88internal8Compiler25CompileSharedWithBaselineE*", start_optimising),
        {0}};
    static const NamedHook seeds[] = {
        HOOK("_ZN2v88internal7Isolate20GenerateIdentityHashEj", make_identity_hash),
        HOOK("_ZN2v84base21RandomNumberGenerator9NextInt64Ev", make_string_seed),
        HOOK("_ZN2v84base2OS17GetRandomMmapAddrEv", choose_heap_address),
        HOOK("_ZN2v88internal10MathRandom11RefillCache*", refill_math_random),
        {0}};
    static const HookSet node = {START_FUNCTION, stages, note_node};
    static const NamedHook none[] = {{0}};
    static const HookSet abseil = {"AbslInternalSleepFor*", none, note_abseil};
    static const HookSet v8 = {NULL, seeds, NULL};
    loaded_code_watch(&node);
    loaded_code_watch(&abseil);
    node_follow_init();
    if (options.random == RANDOM_HASH_SEEDS)
        loaded_code_watch(&v8);
}

const Runtime node_runtime = {.init = init,
                              .find_substitute = node_timer_find_substitute,
                              .after_system_call = node_follow_after_system_call,
                              .follower = &node_follower};

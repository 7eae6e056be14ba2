/* The engine: a valgrind tool with cachegrind's counts. docs/engine.md says how it works. */
#include "engine/core/address_space.h"
#include "engine/core/channel.h"
#include "engine/core/loaded_code.h"
#include "engine/core/options.h"
#include "engine/core/own_files.h"
#include "engine/core/stack_limit.h"
#include "engine/core/thread_limit.h"
#include "engine/core/thread_numbers.h"
#include "engine/data/data.h"
#include "engine/profile/call_stack.h"
#include "engine/profile/profile.h"
#include "engine/runtimes/runtime.h"
#include "engine/sim/first_level.h"
#include "engine/sim/miss_time.h"
#include "engine/sim/predictor.h"
#include "engine/system/clock_seeds.h"
#include "engine/system/clock_use.h"
#include "engine/system/hash_seeds.h"
#include "engine/system/io.h"
#include "engine/system/marks.h"
#include "engine/system/memory.h"
#include "engine/system/memory_map.h"
#include "engine/system/open_files.h"
#include "engine/system/path_arguments.h"
#include "engine/system/process.h"
#include "engine/system/program_name.h"
#include "engine/system/random.h"
#include "engine/system/signals.h"
#include "engine/system/sleeps.h"
#include "engine/system/system_calls.h"
#include "engine/system/threads.h"
#include "engine/system/timer.h"
#include "engine/system/waiting.h"
#include "engine/translate/backend.h"
#include "engine/translate/instrument.h"
#include "engine/translate/linked_accesses.h"
#include "engine/translate/translate.h"

#include <valgrind.h>

/* In blocks. A mark reaches benchcli this soon, even if no system call follows. */
enum { LONGEST_DELAY = 100000 };

/* By now valgrind has read the program's symbols. */
static void before_first_instruction(ThreadId thread)
{
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    loaded_code_finish_start();
    process_start();
    signals_start_program(thread);
    runtimes_start();
    uint64_t key = 0;
    bool wants_script = options.wants_profile && !options.wants_c_functions;
    profile_start(wants_script ? runtimes_find_follower(&key) : NULL);
    data_start();
    process_announce_translations(translate_init(key));
    timer_init();
    system_calls_start_program(thread);
    path_arguments_start_program();
}

/* The costs that follow are this thread's. */
static void switch_to(ThreadId thread)
{
    static ThreadId last_thread;
    if (thread != last_thread)
        linked_accesses_break(thread);
    last_thread = thread;
    data_switch_to(thread);
    threads_switch_to(thread);
    timer_switch_to(thread);
    profile_switch_to(thread);
}

static void before_running(ThreadId thread, ULong blocks_done UNUSED)
{
    switch_to(thread);
}

static void after_running(ThreadId thread UNUSED, ULong blocks_done)
{
    static ULong next_flush;
    backend->settle(true);
    waiting_note_work();
    data_after_running(blocks_done);
    clock_use_note_work(blocks_done);
    if (blocks_done >= next_flush && channel_is_urgent()) {
        channel_flush();
        next_flush = blocks_done + LONGEST_DELAY;
    }
}

/* For a fault, this comes before after_running. */
static void before_handler(ThreadId thread, Int signal UNUSED, Bool is_on_other_stack UNUSED)
{
    backend->settle(true);
    if (profile_kind == PROFILE_OF_CODE)
        call_stack_start_handler(thread);
}

static void after_handler(ThreadId thread, Int signal UNUSED)
{
    linked_accesses_break(thread);
    if (profile_kind == PROFILE_OF_CODE)
        call_stack_end_handler(thread);
}

/* Marks go out before any call that can wait or tell another process, which keeps them in order. */
static void before_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count UNUSED)
{
    const SystemCall call = {thread, number, .arguments = arguments};
    memory_before_system_call(&call);
    system_calls_before(&call);
    profile_before_system_call(&call);
    if (channel_is_urgent() && !marks_is_file_check(&call))
        channel_flush();
    open_files_before_system_call(&call);
    thread_limit_before_system_call(&call);
    path_arguments_prepare(&call, runtimes_find_substitute(&call));
    process_before_system_call(&call);
    waiting_before_system_call(&call);
}

static void note_written(CorePart writer, ThreadId thread, Addr start, SizeT size)
{
    if (writer != Vg_CoreSysCall)
        return;
    switch_to(thread);
    memory_note_written(thread, start, size);
}

static void note_unmapped(Addr start, SizeT size)
{
    hooks_forget(start, size);
    allocators_forget(start, size);
    memory_note_unmapped(start, size);
    data_note_unmapped(start, size);
}

/* Other threads may have run meanwhile. */
static void after_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count UNUSED,
                              SysRes result)
{
    const SystemCall call = {thread, number, arguments, result};
    switch_to(thread);
    if (!marks_after_system_call(&call))
        system_calls_after(&call);
    waiting_after_system_call(&call);
    memory_after_system_call(&call);
    profile_after_system_call(&call);
    memory_map_after_system_call(&call);
    random_after_system_call(&call);
    clock_seeds_after_system_call(&call);
    clock_use_after_system_call(&call);
    runtimes_after_system_call(&call);
    hash_seeds_after_system_call(&call);
    threads_after_system_call(&call);
    stack_limit_after_system_call(&call);
    process_after_system_call(&call);
    path_arguments_after_system_call(&call);
}

/* From valgrind 3.22, a program can have cachegrind leave out parts of it. */
static Bool handle_request(ThreadId thread UNUSED, UWord *request, UWord *answer)
{
    enum { START = VG_USERREQ_TOOL_BASE('C', 'G'), STOP };
    if (__VALGRIND_MAJOR__ * 100 + __VALGRIND_MINOR__ < 322 ||
        (request[0] != START && request[0] != STOP))
        return False;
    instrument_enable(request[0] == START);
    *answer = 0;
    return True;
}

static void start_simulators(void)
{
    VexArch architecture = VexArch_INVALID;
    VexArchInfo processor;
    VG_(machine_get_VexArchInfo)(&architecture, &processor);
    bool has_avx2 = architecture == VexArchAMD64 && (processor.hwcaps & VEX_HWCAPS_AMD64_AVX2);
    first_level_init(options.instructions, options.data);
    predictor_init();
    miss_time_init(memory_note_miss);
    last_level_init(options.last_level, has_avx2 && !options.is_portable,
                    options.wants_data      ? data_add_misses
                    : options.wants_profile ? profile_add_misses
                                            : NULL);
}

static void start(void)
{
    options_check();
    own_files_check();
    thread_limit_init();
    thread_numbers_init();
    channel_open();
    random_init();
    address_space_init();
    program_name_init();
    stack_limit_init();
    backend_init();
    if (options.only_checks)
        VG_(exit)(0);
    start_simulators();
    threads_init();
    open_files_init();
    process_init();
    path_arguments_init();
    memory_init();
    io_init();
    sleeps_init();
    hooks_init();
    allocators_init();
    marks_init();
    hash_seeds_init();
    clock_seeds_init();
    runtimes_init();
}

/* A large profile is about to take much memory in benchcli. */
static void finish(Int exit_code UNUSED)
{
    if (backend->release)
        backend->release();
    process_end();
}

static void describe(void)
{
    enum { USUAL_TRANSLATION_SIZE = 320 };
    VG_(details_name)("Engine");
    VG_(details_version)(NULL);
    VG_(details_description)("a cache and branch profiler");
    VG_(details_copyright_author)("Copyright of the authors of benchcli and valgrind; GNU GPL.");
    VG_(details_bug_reports_to)("benchcli's maintainers, and use --tool=cachegrind meanwhile");
    VG_(details_avg_translation_sizeB)(USUAL_TRANSLATION_SIZE);

    /* As in cachegrind. It decides which dead loads are dropped before a tool sees them. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdSpAtMemAccess;
    VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;

    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(needs_client_requests)(handle_request);
    VG_(track_pre_thread_first_insn)(before_first_instruction);
    VG_(track_start_client_code)(before_running);
    VG_(track_stop_client_code)(after_running);
    VG_(track_pre_deliver_signal)(before_handler);
    VG_(track_post_deliver_signal)(after_handler);
    VG_(track_die_mem_munmap)(note_unmapped);
    VG_(track_post_mem_write)(note_written);
    options_register();
}

VG_DETERMINE_INTERFACE_VERSION(describe)

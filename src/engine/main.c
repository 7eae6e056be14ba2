/* The engine: a valgrind tool with cachegrind's counts. docs/engine.md says how it works. */
#include "engine/address_space.h"
#include "engine/bytecode.h"
#include "engine/channel.h"
#include "engine/clock_seeds.h"
#include "engine/code_cache.h"
#include "engine/generate.h"
#include "engine/hooks.h"
#include "engine/instrument.h"
#include "engine/last_level.h"
#include "engine/mappings.h"
#include "engine/marks.h"
#include "engine/memory_map.h"
#include "engine/open_files.h"
#include "engine/path_arguments.h"
#include "engine/php/follow.h"
#include "engine/process.h"
#include "engine/profile.h"
#include "engine/random.h"
#include "engine/thread_limit.h"
#include "engine/threads.h"
#include "engine/timer.h"
#include "engine/trampolines.h"
#include "engine/translate.h"

#include <valgrind.h>

/* More than a time slice can add to the clock. */
#define CLOCK_LEAP (UINT64_C(1) << 32)

/* In blocks. A mark reaches benchcli this soon, even if no system call follows. */
enum { LONGEST_DELAY = 100000 };

/* By now valgrind has read the program's symbols. */
static void before_first_instruction(ThreadId thread UNUSED)
{
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    process_start();
    process_announce_translations(translate_init(profile_start()));
    timer_init();
}

static void before_running(ThreadId thread, ULong blocks_done UNUSED)
{
    threads_switch_to(thread);
    timer_switch_to(thread);
    profile_switch_to(thread);
}

/* A fault leaves translated code by a longjmp, which loses the registers. */
static void recover_from_fault(void)
{
    trampolines_hold_registers = false;
    first_level_clock += CLOCK_LEAP;
    predictor_history = 0;
}

static void after_running(ThreadId thread UNUSED, ULong blocks_done)
{
    static ULong next_flush;
    if (trampolines_hold_registers)
        recover_from_fault();
    if (blocks_done >= next_flush && channel_is_urgent()) {
        channel_flush();
        next_flush = blocks_done + LONGEST_DELAY;
    }
}

static bool may_replace_mapping(UInt number, const UWord *arguments)
{
    return number == __NR_munmap || number == __NR_mremap ||
           (number == __NR_mmap && (arguments[3] & VKI_MAP_FIXED));
}

/* Marks go out before any call that can wait or tell another process, which keeps them in order. */
static void before_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count UNUSED)
{
    if (may_replace_mapping(number, arguments))
        profile_send_before_unmapping(arguments[0], arguments[1]);
    if (channel_is_urgent() && !marks_is_file_check(number, arguments))
        channel_flush();
    open_files_before_system_call(number, arguments);
    thread_limit_before_system_call(number, arguments);
    path_arguments_prepare(thread, number, arguments,
                           bytecode_before_system_call(number, arguments));
    process_before_system_call(thread, number);
}

static void note_mapping(const UWord *arguments, Addr start)
{
    mappings_announce_new(start);
    if (arguments[3] & VKI_MAP_SHARED)
        php_follow_note_shared(start, arguments[1]);
}

static void after_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count UNUSED,
                              SysRes result)
{
    marks_check_system_call(thread, number, arguments, result);
    if (number == __NR_mmap && !sr_isError(result))
        note_mapping(arguments, sr_Res(result));
    memory_map_after_system_call(number, arguments, result);
    random_after_system_call(thread, number, arguments, result);
    if (!sr_isError(result))
        clock_seeds_after_system_call(thread, number, arguments);
    threads_after_system_call(number, result);
    process_after_system_call(number, result);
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

static void start(void)
{
    options_check();
    thread_limit_init();
    channel_open();
    random_init();
    address_space_init();
    code_cache_init();
    first_level_init();
    last_level_init();
    threads_init();
    open_files_init();
    process_init();
    path_arguments_init();
}

static void finish(Int exit_code UNUSED)
{
    process_end();
}

static void describe(void)
{
    VG_(details_name)("Engine");
    VG_(details_version)(NULL);
    VG_(details_description)("a cache and branch profiler");
    VG_(details_copyright_author)("Copyright of the authors of benchcli and valgrind; GNU GPL.");
    VG_(details_bug_reports_to)("benchcli's maintainers, and use --tool=cachegrind meanwhile");

    /* As in cachegrind. It decides which dead loads are dropped before a tool sees them. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdSpAtMemAccess;
    VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;

    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(needs_client_requests)(handle_request);
    VG_(track_pre_thread_first_insn)(before_first_instruction);
    VG_(track_start_client_code)(before_running);
    VG_(track_stop_client_code)(after_running);
    VG_(track_die_mem_munmap)(hooks_forget);
    options_register();
    generate_init();
}

VG_DETERMINE_INTERFACE_VERSION(describe)

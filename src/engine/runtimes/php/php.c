/* Follows PHP through its stages and requests. */
#include "engine/core/options.h"
#include "engine/profile/contexts.h"
#include "engine/protocol.h"
#include "engine/runtimes/php/allocators.h"
#include "engine/runtimes/php/follow.h"
#include "engine/runtimes/php/start_files.h"
#include "engine/runtimes/runtime.h"
#include "engine/system/clock_seeds.h"
#include "engine/system/interpreter.h"
#include "engine/system/process.h"
#include "probe/protocol.h"

static PhpStage stage;

static bool enter_stage(PhpStage next)
{
    static const char *const names[] = {PHP_STAGE_NAMES};
    bool has_begun = php_stage_advance(&stage, next);
    if (has_begun && !options.splits_requests)
        interpreter_send_stage(names[next]);
    return has_begun;
}

static void start_request(GuestState *guest UNUSED)
{
    static unsigned count;
    char name[sizeof ENGINE_REQUEST_PHASE "4294967295"];
    VG_(sprintf)(name, ENGINE_REQUEST_PHASE "%u", ++count);
    if (options.splits_requests)
        interpreter_send_stage(name);
    if (stage == PHP_STAGE_SHUTDOWN)
        contexts_use_all_room();
    php_layout_find_frame_pointer();
    if (enter_stage(PHP_STAGE_STARTUP))
        php_follow_set_stage(PHP_STARTUP);
}

static void start_script(GuestState *guest)
{
    if (!enter_stage(PHP_STAGE_SCRIPT))
        return;
    interpreter_start_script(guest);
    php_follow_start_script();
}

static void start_compiling(GuestState *guest)
{
    if (stage == PHP_STAGE_SCRIPT)
        interpreter_start_compiling(guest);
    php_follow_compile(guest);
}

static void finish_request(GuestState *guest UNUSED)
{
    interpreter_send_stage(STAGE_SHUTDOWN);
}

static void finish_script(GuestState *guest)
{
    if (!enter_stage(PHP_STAGE_SHUTDOWN))
        return;
    interpreter_finish_script(guest);
    php_follow_set_stage(PHP_SHUTDOWN);
    if (options.splits_requests)
        hooks_call_on_return(finish_request);
}

/* php-cgi prints how long its requests took, which it asks from one place before and after them. */
static void fix_elapsed_time(const SystemCall *call)
{
    static Addr highest;
    static struct vki_timeval first;
    struct vki_timeval *time = (struct vki_timeval *)call->arguments[0];
    Addr stack_pointer = VG_(get_SP)(call->thread);
    if (call->number != __NR_gettimeofday || !time || stack_pointer < highest)
        return;
    if (stack_pointer > highest)
        first = *time;
    highest = stack_pointer;
    *time = first;
}

static void after_system_call(const SystemCall *call)
{
    php_start_files_after_system_call(call);
    if (options.splits_requests)
        fix_elapsed_time(call);
    if (call->number == __NR_mmap && (call->arguments[3] & VKI_MAP_SHARED))
        php_follow_note_shared(sr_Res(call->result), call->arguments[1]);
}

static bool note_loaded(const LoadedCode *code)
{
    interpreter_note_loaded(code);
    if (!code->is_of_program)
        return false;
    php_start_files_note_program(VG_(am_get_filename)(code->segment));
    /* For the lock file of opcache. */
    clock_seeds_fix_names_at_start();
    if (options.wants_phases && options.timer == TIMER_NONE)
        process_set_first_stage(STAGE_STARTUP);
    return true;
}

static void init(void)
{
    static const NamedHook hooks[] = {
        HOOK("zend_collect_module_handlers", php_start_files_send), /* once all have started */
        HOOK("php_request_startup", start_request),
        HOOK("php_execute_script", start_script),
        HOOK("zend_execute_scripts", start_script), /* for a router */
        HOOK("zend_eval_string_ex", start_script),  /* for php -r */
        HOOK("compile_file", start_compiling),
        HOOK("compile_string", php_follow_compile),
        HOOK("zend_gc_collect_cycles", php_follow_collect),
        HOOK("zend_destroy_file_handle", interpreter_finish_compiling),
        HOOK("zend_execute", interpreter_finish_compiling),
        HOOK("php_request_shutdown", finish_script),
        {0}};
    static const HookSet set = {PHP_FUNCTION, hooks, note_loaded};
    loaded_code_watch(&set);
    php_allocators_init();
    if (options.wants_profile)
        php_layout_init();
}

const Runtime php_runtime = {init, .after_system_call = after_system_call,
                             .follower = &php_follower};

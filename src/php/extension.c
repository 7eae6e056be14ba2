/* The PHP extension behind `benchcli profile`. Outside valgrind it does nothing. */
#include "php/calls.h"
#include "php/functions.h"
#include "php/hook_overhead.h"
#include "php/protocol.h"

#include <zend_observer.h>

static pid_t profiled_process;
static zend_op_array *(*next_compile_file)(zend_file_handle *, int);
static zend_op_array *(*next_compile_string)(zend_string *, const char *, zend_compile_position);

/* `call` may be NULL. */
static __attribute__((noinline, cold)) void prepare_for_call(const zend_execute_data *call)
{
    STOP_COUNTING;
    calls_make_room();
    if (call)
        functions_register(call);
    RESUME_COUNTING;
}

static void on_begin(zend_execute_data *call)
{
    while (CALL_NATIVE(calls_begin, call, NULL))
        prepare_for_call(call);
}

static inline void end(const void *token)
{
    while (CALL_NATIVE(calls_end, token, NULL))
        prepare_for_call(NULL);
}

static void on_end(zend_execute_data *call, zval *result __attribute__((unused)))
{
    end(call);
}

static zend_observer_fcall_handlers on_first_call(zend_execute_data *call)
{
    prepare_for_call(call);
    return (zend_observer_fcall_handlers){on_begin, on_end};
}

static void on_fiber_switch(zend_fiber_context *from, zend_fiber_context *to)
{
    while (CALL_NATIVE(calls_switch_fiber, from, to))
        prepare_for_call(NULL);
}

static void observe_begin(void *call, void *result __attribute__((unused)))
{
    zend_observer_fcall_begin(call);
}

static void observe_end(void *call, void *result)
{
    zend_observer_fcall_end(call, result);
}

/* Shows the observers a call as PHP would, with no function run inside it. */
static void calibrate(void)
{
    zend_function *function = zend_hash_str_find_ptr(EG(function_table), ZEND_STRL("zend_version"));
    if (!function)
        return;
    zend_execute_data *call =
        zend_vm_stack_push_call_frame(ZEND_CALL_TOP_FUNCTION, function, 0, NULL);
    call->prev_execute_data = EG(current_execute_data);
    EG(current_execute_data) = call;
    hook_overhead_calibrate(observe_begin, observe_end, call);
    EG(current_execute_data) = call->prev_execute_data;
    zend_vm_stack_free_call_frame(call);
}

static void begin_compiling(const void *token)
{
    static bool is_calibrated;
    if (!is_calibrated)
        calibrate();
    is_calibrated = true;
    while (CALL_NATIVE(calls_begin_compiling, token, EG(current_execute_data)))
        prepare_for_call(NULL);
}

static zend_op_array *compile_file_as_call(zend_file_handle *file, int type)
{
    begin_compiling(file);
    zend_op_array *code = next_compile_file(file, type);
    end(file);
    return code;
}

static zend_op_array *compile_string_as_call(zend_string *source, const char *name,
                                             zend_compile_position position)
{
    begin_compiling(source);
    zend_op_array *code = next_compile_string(source, name, position);
    end(source);
    return code;
}

static zend_result start_module(int type __attribute__((unused)),
                                int number __attribute__((unused)))
{
    if (!RUNNING_ON_VALGRIND)
        return SUCCESS;
    const volatile uint64_t *running_totals = callgrind_totals_find();
    if (!running_totals) {
        VALGRIND_PRINTF(EXTENSION_PREFIX PHP_MESSAGE_NO_TOTALS "\n");
        return SUCCESS;
    }
    STOP_COUNTING;
    profiled_process = getpid();
    functions_init();
    net_counts_init(running_totals);
    calls_init();
    zend_observer_fcall_register(on_first_call);
    zend_observer_fiber_switch_register(on_fiber_switch);
    RESUME_COUNTING;
    return SUCCESS;
}

/* Hooked this late, so that opcache's work is inside it. */
static zend_result start_request(int type __attribute__((unused)),
                                 int number __attribute__((unused)))
{
    if (profiled_process && !next_compile_file) {
        next_compile_file = zend_compile_file;
        next_compile_string = zend_compile_string;
        zend_compile_file = compile_file_as_call;
        zend_compile_string = compile_string_as_call;
    }
    return SUCCESS;
}

static zend_result end_module(int type __attribute__((unused)), int number __attribute__((unused)))
{
    /* A forked child has a copy of its parent's calls. */
    if (profiled_process != getpid())
        return SUCCESS;
    STOP_COUNTING;
    functions_send();
    calls_send();
    RESUME_COUNTING;
    return SUCCESS;
}

static zend_module_entry benchcli_module_entry = {
    STANDARD_MODULE_HEADER, "benchcli", NULL, start_module,    end_module,
    start_request,          NULL,       NULL, PACKAGE_VERSION, STANDARD_MODULE_PROPERTIES,
};

ZEND_DLEXPORT zend_module_entry *get_module(void);
ZEND_GET_MODULE(benchcli)

/* PHP's stages under valgrind. Even a stripped PHP exports these functions. */
#include "probe/cachegrind/wrap.h"
#include "probe/send.h"

static void enter(PhpStage next)
{
    static const char *const names[] = {PHP_STAGE_NAMES};
    static PhpStage current;
    if (php_stage_advance(&current, next))
        send_stage(names[next]);
}

WRAP_PROGRAM(php_request_startup, (void))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    enter(PHP_STAGE_STARTUP);
    long result = 0;
    CALL_FN_W_v(result, original);
    return result;
}

/* For the router of php -S. It takes up to three files. */
WRAP_PROGRAM(zend_execute_scripts, (long type, void *value, long count, void *a, void *b, void *c))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    enter(PHP_STAGE_SCRIPT);
    long result = 0;
    CALL_FN_W_6W(result, original, type, value, count, a, b, c);
    return result;
}

WRAP_PROGRAM(php_execute_script, (void *file))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    enter(PHP_STAGE_SCRIPT);
    long result = 0;
    CALL_FN_W_W(result, original, file);
    return result;
}

/* For php -r. */
WRAP_PROGRAM(zend_eval_string_ex, (const char *code, void *value, const char *name, long handles))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    enter(PHP_STAGE_SCRIPT);
    long result = 0;
    CALL_FN_W_WWWW(result, original, code, value, name, handles);
    return result;
}

WRAP_PROGRAM(php_request_shutdown, (void *unused))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    enter(PHP_STAGE_SHUTDOWN);
    long result = 0;
    CALL_FN_W_W(result, original, unused);
    return result;
}

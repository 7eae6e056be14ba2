/* PHP's stages under valgrind. Even a stripped PHP exports these functions. */
#include "probe/cachegrind/wrap.h"
#include "probe/send.h"

static void enter_script(void)
{
    static bool has_entered;
    if (!has_entered)
        send_stage(STAGE_SCRIPT);
    has_entered = true;
}

WRAP_PROGRAM(php_execute_script, (void *file))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    enter_script();
    long result = 0;
    CALL_FN_W_W(result, original, file);
    return result;
}

/* For php -r. */
WRAP_PROGRAM(zend_eval_string_ex, (const char *code, void *value, const char *name, long handles))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    enter_script();
    long result = 0;
    CALL_FN_W_WWWW(result, original, code, value, name, handles);
    return result;
}

WRAP_PROGRAM(php_request_shutdown, (void *unused))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    send_stage(STAGE_SHUTDOWN);
    long result = 0;
    CALL_FN_W_W(result, original, unused);
    return result;
}

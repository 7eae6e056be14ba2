#include "engine/hooks.h"

#include "engine/marks.h"
#include "engine/options.h"

enum { HOOK_LIMIT = 16 };

typedef enum { GETENV, LIBC_START, PHP_SCRIPT, PHP_EVAL, PHP_SHUTDOWN, FUNCTION_COUNT } Function;

/* Even a stripped PHP exports these. The second way into a script is that of php -r. */
static const char *const function_names[FUNCTION_COUNT] = {
    "getenv", "__libc_start_main", "php_execute_script", "zend_eval_string_ex",
    "php_request_shutdown"};

static struct {
    Addr address;
    Hook *hook;
} hooks[HOOK_LIMIT];

static size_t hook_count;
static bool has_found_php;

Hook *hooks_find(Addr address)
{
    for (size_t i = 0; i < hook_count; i++)
        if (hooks[i].address == address)
            return hooks[i].hook;
    return NULL;
}

void hooks_forget(Addr start, size_t size)
{
    for (size_t i = hook_count; i-- > 0;)
        if (hooks[i].address - start < size)
            hooks[i] = hooks[--hook_count];
}

bool hooks_have_found_php(void)
{
    return has_found_php;
}

static void add_hook(Addr address, Hook *hook)
{
    if (address && hook_count < HOOK_LIMIT) {
        hooks[hook_count].address = address;
        hooks[hook_count++].hook = hook;
    }
}

static void note_symbol(const char *name, Addr address, Addr found[FUNCTION_COUNT])
{
    for (Function function = 0; function < FUNCTION_COUNT; function++) {
        const char *wanted = function_names[function];
        size_t length = 0;
        while (wanted[length] && wanted[length] == name[length])
            length++;
        if (!wanted[length] && (!name[length] || name[length] == '@'))
            found[function] = address;
    }
}

static void find_functions(const DebugInfo *object, Addr found[FUNCTION_COUNT])
{
    for (int i = VG_(DebugInfo_syms_howmany)(object); i-- > 0;) {
        Addr address = 0;
        const char *name = NULL;
        const char **aliases = NULL;
        Bool is_code = False;
        VG_(DebugInfo_syms_getidx)
        (object, i, &address, NULL, &name, &aliases, &is_code, NULL, NULL);
        for (; is_code && name; name = aliases ? *aliases++ : NULL)
            note_symbol(name, address, found);
    }
}

/* Valgrind calls this once it has read an object's symbols. */
WRAPPER(void, vgPlain_redir_notify_new_DebugInfo, (const DebugInfo *object))
{
    __real_vgPlain_redir_notify_new_DebugInfo(object);
    Addr found[FUNCTION_COUNT] = {0};
    find_functions(object, found);
    /* Only libc's own: one that stands in front of it would make each mark twice. */
    if (found[LIBC_START])
        add_hook(found[GETENV], marks_check_variable);
    if (found[PHP_SCRIPT] && options.wants_phases && !has_found_php) {
        has_found_php = true;
        add_hook(found[PHP_SCRIPT], marks_enter_script);
        add_hook(found[PHP_EVAL], marks_enter_script);
        add_hook(found[PHP_SHUTDOWN], marks_enter_shutdown);
    }
}

/* benchcli finds names and lines after the run, so valgrind need not read DWARF. */
WRAPPER(void, vgModuleLocal_read_debuginfo_dwarf3, (void))
{
}

WRAPPER(void, vgModuleLocal_read_callframe_info_dwarf3, (void))
{
}

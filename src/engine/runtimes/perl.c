#include "engine/runtimes/runtime.h"
#include "engine/system/interpreter.h"

static void init(void)
{
    static const NamedHook hooks[] = {HOOK("perl_run", interpreter_start_script),
                                      HOOK("perl_destruct", interpreter_finish_script),
                                      {0}};
    static const HookSet set = {"perl_run", hooks, interpreter_note_loaded};
    loaded_code_watch(&set);
}

const Runtime perl_runtime = {.init = init};

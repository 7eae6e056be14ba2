#include "engine/core/options.h"
#include "engine/runtimes/python/allocators.h"
#include "engine/runtimes/python/compiled_files.h"
#include "engine/runtimes/python/follow.h"
#include "engine/runtimes/runtime.h"
#include "engine/system/interpreter.h"

static bool note_loaded(const LoadedCode *code)
{
    compiled_files_note_python(code->segment);
    return interpreter_note_loaded(code);
}

static void init(void)
{
    /* Since 3.13 the first is not exported, and the second comes just before it. */
    static const NamedHook hooks[] = {HOOK("_PyRun_AnyFileObject", interpreter_start_compiling),
                                      HOOK("Py_MakePendingCalls", interpreter_find_script),
                                      HOOK("PyEval_EvalCode", interpreter_start_compiled_code),
                                      HOOK("Py_FinalizeEx", interpreter_finish_script),
                                      {0}};
    static const HookSet set = {"PyEval_EvalCode", hooks, note_loaded};
    loaded_code_watch(&set);
    python_allocators_init();
    if (options.wants_profile)
        python_follow_init();
}

const Runtime python_runtime = {init, .find_substitute = compiled_files_find_substitute,
                                python_follow_after_system_call, &python_follower};

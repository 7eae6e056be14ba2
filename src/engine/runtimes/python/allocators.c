#include "engine/runtimes/python/allocators.h"

#include "engine/core/loaded_code.h"

#define OBJECT_ALLOCATOR "PyObject_Malloc"

/*
 * That function only jumps through a pointer, unless the build was optimised with a profile. Then
 * it is inlined in most that make an object, so those count in its place.
 */
static bool is_inlined(const LoadedCode *code)
{
    enum { LONGEST_JUMP = 96 };
    return symbols_find(code->symbols, OBJECT_ALLOCATOR).size > LONGEST_JUMP;
}

static bool is_called(const LoadedCode *code)
{
    return !is_inlined(code);
}

void python_allocators_init(void)
{
    static const NamedHook of_memory[] = {{"PyMem_Malloc", NULL, ALLOCATES_IF_SMALL}, {0}};
    static const NamedHook of_objects[] = {{OBJECT_ALLOCATOR, NULL, ALLOCATES_IF_SMALL}, {0}};
    static const NamedHook makers[] = {ALLOCATOR("PyType_GenericAlloc"),
                                       ALLOCATOR("_PyObject_New"),
                                       ALLOCATOR("_PyObject_NewVar"),
                                       ALLOCATOR("_PyObject_GC_New"),
                                       ALLOCATOR("_PyObject_GC_NewVar"),
                                       ALLOCATOR("_PyLong_New"),
                                       {"PyUnicode_New", NULL, ALLOCATES_IF_SMALL},
                                       {0}};
    static const HookSet sets[] = {{OBJECT_ALLOCATOR, of_memory, NULL},
                                   {OBJECT_ALLOCATOR, of_objects, is_called},
                                   {OBJECT_ALLOCATOR, makers, is_inlined}};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        loaded_code_watch(&sets[i]);
}

#include "engine/runtimes/python/allocators.h"

#include "engine/core/loaded_code.h"
#include "engine/core/options.h"
#include "engine/core/readable_pages.h"
#include "engine/data/allocations.h"
#include "engine/profile/follower.h"
#include "engine/runtimes/python/layout.h"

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

static bool wants_data(const LoadedCode *code UNUSED)
{
    return options.wants_data;
}

/* Small blocks lie in pools, each with blocks of one size after a header. */
void python_allocators_note_new_block(Addr address)
{
    enum { HEADER_SIZE = 48, SIZE_INDEX = 36, LAST_OFFSET = 44 };
    enum { ALIGNMENT = 16, LARGEST = 512, LARGEST_PREFIX = 32 };
    Addr pool = address / POOL_SIZE * POOL_SIZE;
    if (address % ALIGNMENT != 0 || address - pool < HEADER_SIZE ||
        !readable_pages_hold(pool, HEADER_SIZE))
        return;
    uint32_t index = PYTHON_FIELD(uint32_t, pool, SIZE_INDEX);
    uint32_t size = (index + 1) * ALIGNMENT;
    if (index >= LARGEST / ALIGNMENT ||
        PYTHON_FIELD(uint32_t, pool, LAST_OFFSET) != POOL_SIZE - size)
        return;
    uint32_t prefix = (uint32_t)(address - pool - HEADER_SIZE) % size;
    if (prefix <= LARGEST_PREFIX)
        allocations_add(address - prefix, size);
}

void python_allocators_init(void)
{
    static const NamedHook of_memory[] = {{"PyMem_Malloc", NULL, ALLOCATES_IF_SMALL, SIZE_IS_FIRST},
                                          {0}};
    static const NamedHook of_objects[] = {
        {OBJECT_ALLOCATOR, NULL, ALLOCATES_IF_SMALL, SIZE_IS_FIRST}, {0}};
    static const NamedHook makers[] = {ALLOCATOR("PyType_GenericAlloc", SIZE_IS_UNKNOWN),
                                       ALLOCATOR("_PyObject_New", SIZE_IS_UNKNOWN),
                                       ALLOCATOR("_PyObject_NewVar", SIZE_IS_UNKNOWN),
                                       ALLOCATOR("_PyObject_GC_New", SIZE_IS_UNKNOWN),
                                       ALLOCATOR("_PyObject_GC_NewVar", SIZE_IS_UNKNOWN),
                                       ALLOCATOR("_PyLong_New", SIZE_IS_UNKNOWN),
                                       {"PyUnicode_New", NULL, ALLOCATES_IF_SMALL, SIZE_IS_UNKNOWN},
                                       {0}};
    static const NamedHook for_data[] = {
        {"PyMem_Calloc", NULL, ALLOCATES_UNCOUNTED, SIZE_IS_PRODUCT},
        {"PyMem_Realloc", NULL, ALLOCATES_UNCOUNTED, SIZE_IS_SECOND},
        {"PyObject_Realloc", NULL, ALLOCATES_UNCOUNTED, SIZE_IS_SECOND},
        {0}};
    static const HookSet sets[] = {{OBJECT_ALLOCATOR, for_data, wants_data},
                                   {OBJECT_ALLOCATOR, of_memory, NULL},
                                   {OBJECT_ALLOCATOR, of_objects, is_called},
                                   {OBJECT_ALLOCATOR, makers, is_inlined}};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        loaded_code_watch(&sets[i]);
}

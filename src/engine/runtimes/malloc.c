/* The entry points of malloc and its kin. In musl and most wrappers, all others call malloc. */
#include "engine/core/loaded_code.h"
#include "engine/runtimes/runtime.h"

#define JEMALLOC_FUNCTION "mallocx"
#define TCMALLOC_FUNCTION "tc_malloc"
#define MIMALLOC_FUNCTION "mi_malloc"

static bool replaces_malloc(const LoadedCode *code)
{
    return symbols_find(code->symbols, JEMALLOC_FUNCTION).offset != 0 ||
           symbols_find(code->symbols, TCMALLOC_FUNCTION).offset != 0 ||
           symbols_find(code->symbols, MIMALLOC_FUNCTION).offset != 0;
}

/* tcmalloc has its names too. */
static bool is_glibc(const LoadedCode *code)
{
    return !replaces_malloc(code);
}

static void init(void)
{
    static const NamedHook anywhere[] = {ALLOCATOR("malloc"), {0}};
    static const NamedHook of_glibc[] = {ALLOCATOR("__libc_calloc"),
                                         {"__libc_realloc", NULL, ALLOCATES_UNLESS_NULL},
                                         {"__libc_memalign", NULL, ALLOCATES_IF_ALIGNED},
                                         {"aligned_alloc", NULL, ALLOCATES_IF_ALIGNED},
                                         {"posix_memalign", NULL, ALLOCATES_IF_ALIGNED_2ND},
                                         ALLOCATOR("valloc"),
                                         ALLOCATOR("pvalloc"),
                                         {0}};
    /* These have C++'s operator new too. That of the standard library calls malloc. */
    static const NamedHook of_others[] = {ALLOCATOR(JEMALLOC_FUNCTION),
                                          ALLOCATOR(TCMALLOC_FUNCTION),
                                          ALLOCATOR(MIMALLOC_FUNCTION),
                                          ALLOCATOR("rallocx"),
                                          ALLOCATOR("calloc"),
                                          ALLOCATOR("realloc"),
                                          ALLOCATOR("memalign"),
                                          ALLOCATOR("aligned_alloc"),
                                          ALLOCATOR("valloc"),
                                          ALLOCATOR("_Znwm"),
                                          ALLOCATOR("_Znam"),
                                          ALLOCATOR("_ZnwmRKSt9nothrow_t"),
                                          ALLOCATOR("_ZnamRKSt9nothrow_t"),
                                          ALLOCATOR("_ZnwmSt11align_val_t"),
                                          ALLOCATOR("_ZnamSt11align_val_t"),
                                          {0}};
    /* That of tcmalloc calls memalign. */
    static const NamedHook aligned[] = {ALLOCATOR("posix_memalign"), {0}};
    static const HookSet sets[] = {{NULL, anywhere, NULL},
                                   {"__libc_calloc", of_glibc, is_glibc},
                                   {"calloc", of_others, replaces_malloc},
                                   {JEMALLOC_FUNCTION, aligned, NULL},
                                   {MIMALLOC_FUNCTION, aligned, NULL}};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        loaded_code_watch(&sets[i]);
}

const Runtime malloc_runtime = {.init = init};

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
    static const NamedHook anywhere[] = {ALLOCATOR("malloc", SIZE_IS_FIRST), {0}};
    static const NamedHook of_glibc[] = {
        ALLOCATOR("__libc_calloc", SIZE_IS_PRODUCT),
        {"__libc_realloc", NULL, ALLOCATES_UNLESS_NULL, SIZE_IS_SECOND},
        {"__libc_memalign", NULL, ALLOCATES_IF_ALIGNED, SIZE_IS_SECOND},
        {"aligned_alloc", NULL, ALLOCATES_IF_ALIGNED, SIZE_IS_SECOND},
        {"posix_memalign", NULL, ALLOCATES_IF_ALIGNED_2ND, SIZE_IS_THIRD},
        ALLOCATOR("valloc", SIZE_IS_FIRST),
        ALLOCATOR("pvalloc", SIZE_IS_FIRST),
        {0}};
    /* These have C++'s operator new too. That of the standard library calls malloc. */
    static const NamedHook of_others[] = {ALLOCATOR(JEMALLOC_FUNCTION, SIZE_IS_FIRST),
                                          ALLOCATOR(TCMALLOC_FUNCTION, SIZE_IS_FIRST),
                                          ALLOCATOR(MIMALLOC_FUNCTION, SIZE_IS_FIRST),
                                          ALLOCATOR("rallocx", SIZE_IS_SECOND),
                                          ALLOCATOR("calloc", SIZE_IS_PRODUCT),
                                          ALLOCATOR("realloc", SIZE_IS_SECOND),
                                          ALLOCATOR("memalign", SIZE_IS_SECOND),
                                          ALLOCATOR("aligned_alloc", SIZE_IS_SECOND),
                                          ALLOCATOR("valloc", SIZE_IS_FIRST),
                                          ALLOCATOR("_Znwm", SIZE_IS_FIRST),
                                          ALLOCATOR("_Znam", SIZE_IS_FIRST),
                                          ALLOCATOR("_ZnwmRKSt9nothrow_t", SIZE_IS_FIRST),
                                          ALLOCATOR("_ZnamRKSt9nothrow_t", SIZE_IS_FIRST),
                                          ALLOCATOR("_ZnwmSt11align_val_t", SIZE_IS_FIRST),
                                          ALLOCATOR("_ZnamSt11align_val_t", SIZE_IS_FIRST),
                                          {0}};
    /* That of tcmalloc calls memalign. */
    static const NamedHook aligned[] = {ALLOCATOR("posix_memalign", SIZE_IS_THIRD), {0}};
    static const HookSet sets[] = {{NULL, anywhere, NULL},
                                   {"__libc_calloc", of_glibc, is_glibc},
                                   {"calloc", of_others, replaces_malloc},
                                   {JEMALLOC_FUNCTION, aligned, NULL},
                                   {MIMALLOC_FUNCTION, aligned, NULL}};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        loaded_code_watch(&sets[i]);
}

const Runtime malloc_runtime = {.init = init};

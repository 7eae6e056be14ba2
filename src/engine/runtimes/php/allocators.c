#include "engine/runtimes/php/allocators.h"

#include "engine/core/loaded_code.h"

#define OF_SIZE(size) ALLOCATOR("_emalloc_" #size, size)

/* Zend's other functions, such as _ecalloc and _estrdup, call one of these. */
void php_allocators_init(void)
{
    static const NamedHook functions[] = {
        OF_SIZE(8),
        OF_SIZE(16),
        OF_SIZE(24),
        OF_SIZE(32),
        OF_SIZE(40),
        OF_SIZE(48),
        OF_SIZE(56),
        OF_SIZE(64),
        OF_SIZE(80),
        OF_SIZE(96),
        OF_SIZE(112),
        OF_SIZE(128),
        OF_SIZE(160),
        OF_SIZE(192),
        OF_SIZE(224),
        OF_SIZE(256),
        OF_SIZE(320),
        OF_SIZE(384),
        OF_SIZE(448),
        OF_SIZE(512),
        OF_SIZE(640),
        OF_SIZE(768),
        OF_SIZE(896),
        OF_SIZE(1024),
        OF_SIZE(1280),
        OF_SIZE(1536),
        OF_SIZE(1792),
        OF_SIZE(2048),
        OF_SIZE(2560),
        OF_SIZE(3072),
        ALLOCATOR("_emalloc_large", SIZE_IS_FIRST),
        ALLOCATOR("_emalloc_huge", SIZE_IS_FIRST),
        ALLOCATOR("_emalloc", SIZE_IS_FIRST),
        {"_erealloc", NULL, ALLOCATES_UNLESS_NULL, SIZE_IS_SECOND},
        {"_erealloc2", NULL, ALLOCATES_UNLESS_NULL, SIZE_IS_SECOND},
        {0}};
    static const HookSet set = {"_emalloc", functions, NULL};
    loaded_code_watch(&set);
}

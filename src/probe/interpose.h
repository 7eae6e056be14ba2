/* Macros for replacing a function of libc from a preloaded library. */
#pragma once

#include <dlfcn.h>

#define EXPORTED __attribute__((visibility("default")))

/* The function that `name` would have been, looked up at its first use. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static __typeof__(name) *next;                                                             \
        if (!next)                                                                                 \
            *(void **)&next = dlsym(RTLD_NEXT, #name);                                             \
        next;                                                                                      \
    })

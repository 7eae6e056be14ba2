/* Valgrind's function wrapping, which unlike LD_PRELOAD also catches calls made inside libc. */
#pragma once

#include "probe/protocol.h"

#include <valgrind/valgrind.h>

/* Cachegrind aborts if a wrapper is also reached by a plain jump, so none may share its code. */
#if __has_attribute(no_icf)
#define WRAPPER __attribute__((visibility("default"), no_icf))
#else
#define WRAPPER __attribute__((visibility("default")))
#endif

/* Starts the definition of a wrapper for a function of libc. */
#define WRAP_LIBC(name, parameters)                                                                \
    WRAPPER long I_WRAP_SONAME_FNNAME_ZU(libcZdsoZa, name) parameters;                             \
    long I_WRAP_SONAME_FNNAME_ZU(libcZdsoZa, name) parameters

/* Valgrind does the formatting, so the number of digits in an id cannot move the counts. */
#define PROBE_SAY(...) VALGRIND_PRINTF(PROBE_PREFIX __VA_ARGS__)

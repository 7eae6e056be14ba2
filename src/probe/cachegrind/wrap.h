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

/* Each starts the definition of a wrapper: for a function of libc, or of the executable itself. */
#define WRAP_LIBC(name, parameters) WRAP(libcZdsoZa, name, parameters)
#define WRAP_PROGRAM(name, parameters) WRAP(NONE, name, parameters)

#define WRAP(soname, name, parameters)                                                             \
    WRAPPER long I_WRAP_SONAME_FNNAME_ZU(soname, name) parameters;                                 \
    long I_WRAP_SONAME_FNNAME_ZU(soname, name) parameters

/* Valgrind does the formatting, so the number of digits in an id cannot move the counts. */
#define PROBE_SEND(...) VALGRIND_PRINTF(PROBE_PREFIX __VA_ARGS__)

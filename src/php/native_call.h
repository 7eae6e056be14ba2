/* Two ways to keep the extension's own work out of the counts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <valgrind/callgrind.h>

/*
 * A NATIVE function runs on the real processor, where it touches no simulated cache. There it has
 * no thread-local storage, so it must not allocate, set errno, or use PHP's globals.
 */
#define NATIVE __attribute__((no_stack_protector))

/* `function` takes valgrind's thread id, and then the two arguments. */
#define CALL_NATIVE(function, first, second) VALGRIND_NON_SIMD_CALL2(function, first, second)
#define NATIVE_ENTRY(name, first, second)                                                          \
    NATIVE uintptr_t name(uintptr_t thread __attribute__((unused)), first, second)

/* Other work is simulated, but not counted between these. */
#define STOP_COUNTING CALLGRIND_TOGGLE_COLLECT
#define RESUME_COUNTING CALLGRIND_TOGGLE_COLLECT

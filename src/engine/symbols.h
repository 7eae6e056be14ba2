/*
 * Looks up the few symbols that matter while a program runs. Valgrind's own reader would take a
 * third of a short run, and is left to the files that ask valgrind to replace a function.
 */
#pragma once

#include "engine/core.h"

/* Even a stripped interpreter exports these. */
typedef enum {
    FUNCTION_GETENV,
    FUNCTION_LIBC_START,
    FUNCTION_PHP_SCRIPT,
    FUNCTION_PHP_EVAL, /* the way in for php -r */
    FUNCTION_PHP_COMPILE,
    FUNCTION_PHP_COMPILE_STRING,
    FUNCTION_PHP_COLLECT,
    FUNCTION_PHP_CLOSE_SOURCE,
    FUNCTION_PHP_EXECUTE,
    FUNCTION_PHP_SHUTDOWN,
    FUNCTION_PYTHON_SCRIPT,
    FUNCTION_PYTHON_EVAL,
    FUNCTION_PYTHON_SHUTDOWN,
    FUNCTION_RUBY_SCRIPT,
    FUNCTION_PERL_SCRIPT,
    FUNCTION_PERL_SHUTDOWN,
    FUNCTION_MKSTEMP,
    FUNCTION_MKOSTEMP,
    FUNCTION_MKSTEMPS,
    FUNCTION_MKDTEMP,
    FUNCTION_PHP_REQUEST,
    FUNCTION_PHP_ROUTER,
    FUNCTION_GOOGLE_OLD_STATE,
    FUNCTION_GOOGLE_STATE,
    FUNCTION_GOOGLE_START,
    FUNCTION_GOOGLE_FINISH,
    FUNCTION_GOOGLE_PAUSE,
    FUNCTION_GOOGLE_RESUME,
    FUNCTION_GO_RUN,
    FUNCTION_GO_SKIP,
    FUNCTION_GO_START,
    FUNCTION_GO_STOP,
    FUNCTION_GO_RESET,
    FUNCTION_GO_MONITOR,
    FUNCTION_GO_TICKS,
    FUNCTION_GO_GENERATOR,
    FUNCTION_GO_RAND_INT,
    FUNCTION_GO_RAND_UINT,
    FUNCTION_GO_RAND_V2,
    FUNCTION_GO_RAND_V2_POINTER,
    FUNCTION_GO_TEMPORARY_NAME,
    FUNCTION_GO_OLD_RAND, /* this and the next before Go 1.22 */
    FUNCTION_GO_OLD_TEMPORARY_NAME,
    FUNCTION_NODE_SCRIPT,
    FUNCTION_V8_IDENTITY_HASH,
    FUNCTION_V8_STRING_SEED,
    FUNCTION_V8_HEAP_ADDRESS,
    FUNCTION_V8_MATH_RANDOM,
    FUNCTION_OPENSSL_RANDOM,
    FUNCTION_OPENSSL_PRIVATE_RANDOM,
    FUNCTION_JANSSON_SEED,
    FUNCTION_RUST_UNWIND,
    FUNCTION_COUNT
} Function;

typedef struct {
    uint64_t offsets[FUNCTION_COUNT]; /* in the file; 0 for a function that it does not define */
    bool has_functions;
    bool is_go, is_rust;
    bool talks_to_valgrind;     /* it has symbols that valgrind acts on */
    bool replaces_in_libraries; /* some of them are for the functions of a library */
} Symbols;

/* All zeros if it is no ELF file. */
Symbols symbols_read(int descriptor);

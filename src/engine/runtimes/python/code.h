/* Reads the names and lines of Python's code objects. */
#pragma once

#include "engine/profile/script_functions.h"
#include "engine/runtimes/python/layout.h"

/* The numbers of the functions that Python itself has no code for. */
typedef enum {
    PYTHON_ROOT = SCRIPT_OTHER_FUNCTIONS + 1,
    PYTHON_STARTUP,
    PYTHON_COLLECT,
    PYTHON_SHUTDOWN,
    PYTHON_OTHER_THREADS
} PythonPseudoFunction;

/* Instructions that follow each other and have one line, or with 0 none. */
typedef struct {
    uint32_t start, count, line;
} PythonSpan;

typedef struct {
    uint32_t function; /* 0 for code that only leads from one frame to another */
    bool makes_generator;
    uint32_t instruction_count;
    uint32_t *span_of; /* by instruction */
    PythonSpan spans[];
} PythonCode;

void python_code_init(void);

/* NULL if it is no code object. */
const PythonCode *python_code_find(Addr object);

/* The engine's copy of each thread's stack of Python frames, with the context of each. */
#pragma once

#include "engine/runtimes/python/code.h"

typedef enum {
    LEVEL_OF_FRAME,
    LEVEL_OF_CALL, /* of a C function, which may be the interpreter's loop */
    LEVEL_OF_COLLECTION
} PythonLevelKind;

/* All but a frame's have the first four of the level below. */
typedef struct {
    Addr frame, object; /* 0 at the bottom; the second is its code object */
    const PythonCode *code;
    const PythonSpan *span; /* that is running, or NULL */
    Addr stack_pointer;     /* a return above this ends the innermost call at or below the level */
    uint32_t context;       /* of the function */
    uint32_t running;       /* that, or one of its lines */
    PythonLevelKind kind;
    bool is_stage; /* `running` is a stage of Python's own, which is not the caller of the next */
} PythonLevel;

typedef struct {
    PythonLevel *levels, *top, *end; /* NULL before the thread has run */
    Addr state, outer_state; /* its PyThreadState, and that of the interpreter before; or 0 */
} PythonStack;

/* Makes it one level. What that calls is under `context`. */
void python_stack_reset(PythonStack *stack, uint32_t context, uint32_t running);

/* Makes this frame, which may be 0, the top one. It changes nothing if that is no frame. */
void python_stack_update(PythonStack *stack, Addr frame);

/* `function` is 0 for one that has no name of its own. */
void python_stack_start_call(PythonStack *stack, uint32_t function, Addr stack_pointer);
void python_stack_end_calls(PythonStack *stack, Addr stack_pointer);

void python_stack_start_collection(PythonStack *stack);
void python_stack_end_collection(PythonStack *stack);

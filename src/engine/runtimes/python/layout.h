/* Where CPython keeps what the engine reads. */
#pragma once

#include "engine/core/readable_pages.h"

/* In bytes, from CPython's headers. */
typedef struct {
    uint16_t minor_version;

    /* In a thread's state. In 3.11 and 3.12, the frame's is within what `c_frame` points to. */
    uint16_t c_frame, current_frame;

    /* In a frame. 3.10 has no owner, and an index of 32 bits for the instruction. */
    uint16_t code, previous, instruction, owner;

    /* In a code object. 3.10 has no qualified names, and its bytecode lies elsewhere. */
    uint16_t flags, first_line, name, bytecode;

    uint16_t collector, is_collecting; /* in an interpreter's state, and within the first */
    uint16_t ascii_text, other_text;   /* in a string */
} PythonOffsets;

/* These are the same in all versions, or needed for only one. */
enum {
    PYTHON_TYPE = 8,
    PYTHON_SIZE = 16,
    PYTHON_BYTES = 32,
    PYTHON_STRING_STATE = 32,
    PYTHON_INTERPRETER = 16,
    PYTHON_3_10_CONSTANTS = 56,
    PYTHON_3_10_ITEMS = 24
};

#define PYTHON_FIELD(type, object, offset) (*(const type *)((object) + (offset)))

typedef struct {
    PythonOffsets offsets;
    Addr code, code_size; /* the machine code of the interpreter, once it is loaded */
    Addr code_type, module_type;
} PythonLayout;

extern PythonLayout python_layout;

/* To be called before the program is loaded. */
void python_layout_init(void);

/* Whether the program is a Python that can be followed. benchcli is told of one that cannot. */
bool python_layout_find(void);

/* As is_readable, for up to a page, but quick for a page that it has seen. */

static inline bool python_has_type(Addr object, Addr type, size_t size)
{
    return readable_pages_hold(object, size) && PYTHON_FIELD(Addr, object, PYTHON_TYPE) == type;
}

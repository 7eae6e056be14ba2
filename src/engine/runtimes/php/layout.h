/* The parts of PHP's own structures that the engine reads. They are the same from 8.1 to 8.5. */
#pragma once

#include "engine/core/guest.h"

/* Even a stripped PHP exports this, and the other symbols that the engine looks for. */
#define PHP_FUNCTION "php_execute_script"

/* Between two opcodes, these hold the next one and its frame. */
#if defined(VGA_amd64)
enum {
    PHP_FRAME_REGISTER = GUEST_OFFSET(guest_R14),
    PHP_OPCODE_REGISTER = GUEST_OFFSET(guest_R15)
};
#elif defined(VGA_arm64)
enum {
    PHP_FRAME_REGISTER = GUEST_OFFSET(guest_X27),
    PHP_OPCODE_REGISTER = GUEST_OFFSET(guest_X28)
};
#endif

/* zend_string */
typedef struct {
    uint32_t references, type;
    uint64_t hash, length;
    char text[];
} PhpString;

/* zend_class_entry */
typedef struct {
    char type;
    const PhpString *name;
} PhpClass;

/* zend_function. The rest of a user's function is at the offsets in `php_layout`. */
typedef struct {
    uint8_t type;
    uint32_t flags;
    const PhpString *name; /* NULL for top-level code, and for the start of a fiber */
    const PhpClass *class;
} PhpFunction;

enum { PHP_BUILT_IN = 1, PHP_EVALUATED = 4 };
enum { PHP_IS_TRAMPOLINE = 1 << 18, PHP_IS_CLOSURE = 1 << 22, PHP_IS_FAKE_CLOSURE = 1 << 23 };

/* Of a function, and in `this_type` of a frame that a generator has taken over. */
enum { PHP_IS_GENERATOR = 1 << 24 };

/* zend_op */
typedef struct {
    Addr handler;
    uint32_t operands[3];
    uint32_t extended_value, line;
    uint8_t code;
} PhpOpcode;

/* Since 8.4, these opcodes call a built-in function without a frame. */
enum { PHP_FIRST_FRAMELESS_CALL = 204, PHP_FRAMELESS_CALL_COUNT = 4 };

/* zend_execute_data */
typedef struct PhpFrame {
    const PhpOpcode *opcode; /* as last saved, which PHP does before each call */
    Addr call, result;
    const PhpFunction *function; /* NULL in the stand-in for generators that `yield from` */
    const struct PhpGenerator *this;
    uint64_t this_type;
    const struct PhpFrame *caller;
} PhpFrame;

/* zend_generator */
typedef struct PhpGenerator {
    uint8_t object[56];
    const PhpFrame *frame;
    uint8_t values[88];
    const struct PhpGenerator *delegate; /* that it yields from, or NULL */
    uint8_t delegators[24];
    PhpFrame stand_in;
} PhpGenerator;

/* What differs between versions. */
typedef struct {
    uint32_t current_frame; /* in executor_globals; the others are in a zend_op_array */
    uint32_t opcodes, filename, inner_function_count, inner_functions;
} PhpOffsets;

typedef struct {
    PhpOffsets offsets;
    Addr code, code_size;               /* all of PHP's own */
    Addr interpreter, interpreter_size; /* its loop, with the common opcodes */
    Addr compile_pointer;               /* of the function that compiles a file */
    Addr frameless_functions;           /* or 0 */
    Addr frame_pointer;                 /* of the running frame's address */
} PhpLayout;

extern PhpLayout php_layout;

/* To be called before the program is loaded. */
void php_layout_init(void);

/* Fails in another program, and says why if it is a PHP that cannot be followed. */
bool php_layout_find(void);

/* To be called as a request starts. Until then, a thread-safe PHP seems to have no frame. */
void php_layout_find_frame_pointer(void);

/* False for a thread-safe PHP that has not shown where its variables are. */
bool php_layout_has_frame_pointer(void);

#define PHP_FIELD(type, function, name)                                                            \
    (*(const type *)((Addr)(function) + php_layout.offsets.name))

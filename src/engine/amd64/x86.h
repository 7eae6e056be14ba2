/* Encodes the few x86-64 instructions that the engine adds to valgrind's code. */
#pragma once

#include "engine/core/core.h"

typedef enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    AH = RSP, /* as a byte, in an instruction with no register above RDI */
    RBP,
    RSI,
    RDI,
    R11 = 11,
    R12,
    R13,
    NO_REGISTER = -1
} Register;

typedef enum {
    IF_BELOW = 2,
    IF_NOT_BELOW = 3,
    IF_EQUAL = 4,
    IF_NOT_EQUAL = 5,
    IF_ABOVE = 7,
    IF_NEGATIVE = 8,
    ALWAYS = -1
} Condition;

/*
 * The opcode is in the low 16 bits. A name gives the destination first: R is a register, M a
 * register or memory, and I a constant that the caller appends. An operation with no R has the
 * number that stands in its place.
 */
#define WIDE (1 << 16)
#define DIGIT(number) ((number) << 20)
typedef enum {
    ADD32_R_M = 0x03,
    ADD64_M_I8 = 0x83 | WIDE | DIGIT(0),
    ADD64_M_I32 = 0x81 | WIDE | DIGIT(0),
    ADD64_R_M = 0x03 | WIDE,
    AND32_M_I32 = 0x81 | DIGIT(4),
    CMP32_R_M = 0x3b,
    LEA32_R_M = 0x8d,
    MOV32_M_R = 0x89,
    MOV32_R_M = 0x8b,
    MOV64_R_M = 0x8b | WIDE,
    SUB8_M_I8 = 0x80 | DIGIT(5),
    ADD8_R_M = 0x02,
    CALL_M = 0xff | DIGIT(2),
    CMP64_M_I8 = 0x83 | WIDE | DIGIT(7),
    CMP64_M_I32 = 0x81 | WIDE | DIGIT(7),
    CMP64_R_M = 0x3b | WIDE,
    CMP8_M_I8 = 0x80 | DIGIT(7),
    DEC32_M = 0xff | DIGIT(1),
    IMUL32_R_M_I32 = 0x69,
    INC64_M = 0xff | WIDE | DIGIT(0),
    JMP_M = 0xff | DIGIT(4),
    LEA64_R_M = 0x8d | WIDE,
    MOV64_M_I32 = 0xc7 | WIDE | DIGIT(0),
    MOV64_M_R = 0x89 | WIDE,
    MOV8_M_R = 0x88,
    MOVZX8_R_M = 0x0fb6,
    SHL32_M_I8 = 0xc1 | DIGIT(4),
    AND32_R_M = 0x23,
    OR32_M_I8 = 0x83 | DIGIT(1),
    SETNE8_M = 0x0f95,
    SHR32_M_I8 = 0xc1 | DIGIT(5),
    NOT32_M = 0xf7 | DIGIT(2),
    OR64_M_R = 0x09 | WIDE,
    SHL64_M_CL = 0xd3 | WIDE | DIGIT(4),
    SHR64_M_CL = 0xd3 | WIDE | DIGIT(5),
    XCHG32_R_M = 0x87,
    SUB64_R_M = 0x2b | WIDE,
    XOR32_R_M = 0x33,
} Operation;

/* The address base + index + displacement. With no base, the index counts 8 times. */
typedef struct {
    Register base, index;
    int32_t displacement;
} Memory;

/* Valgrind takes no longer translation. */
enum { CODE_LIMIT = 60000 };

typedef struct {
    size_t size;
    uint8_t bytes[CODE_LIMIT + 256];
} Code;

/* The engine's own variables lie in the first 2 GiB. */
static inline Memory x86_at(const volatile void *variable)
{
    return (Memory){NO_REGISTER, NO_REGISTER, (int32_t)(Addr)variable};
}

static inline bool x86_fits_32_bits(Addr value)
{
    return (int64_t)value == (int32_t)value;
}

/* Appends the low `size` bytes of `value`. */
static inline void x86_append(Code *code, uint64_t value, size_t size)
{
    __builtin_memcpy(code->bytes + code->size, &value, sizeof value);
    code->size += size;
    tl_assert(code->size <= CODE_LIMIT);
}

/* `reg` is NO_REGISTER for an operation with no R. */
void x86_with_memory(Code *code, Operation operation, Register reg, Memory memory);
void x86_with_register(Code *code, Operation operation, Register reg, Register other);

/* In the shortest form. */
void x86_load(Code *code, Register reg, uint64_t value);

/* Returns the offset after the jump, for x86_aim_jump. */
size_t x86_jump(Code *code, Condition condition);
void x86_aim_jump(Code *code, size_t jump, size_t target);

void x86_append_bytes(Code *code, const uint8_t *bytes, size_t size);

static inline Memory x86_in_guest(int offset)
{
    return (Memory){RBP, NO_REGISTER, offset};
}

static inline Memory x86_offset(Register base, size_t offset)
{
    return (Memory){base, NO_REGISTER, (int32_t)offset};
}

/* Of an array of 8-byte values. */
static inline Memory x86_element(const volatile void *array, Register index)
{
    return (Memory){NO_REGISTER, index, x86_at(array).displacement};
}

static inline Memory x86_byte_of(const volatile void *array, Register offset)
{
    return (Memory){offset, NO_REGISTER, x86_at(array).displacement};
}

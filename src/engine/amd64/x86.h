/* Encodes the x86-64 instructions that the engine makes itself. */
#pragma once

#include "engine/amd64/code_layout.h"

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
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0, /* and the fifteen after it */
    REGISTER_COUNT = XMM0 + 16,
    NO_REGISTER = -1
} Register;

typedef enum {
    IF_BELOW = 2,
    IF_NOT_BELOW = 3,
    IF_EQUAL = 4,
    IF_NOT_EQUAL = 5,
    IF_NOT_ABOVE = 6,
    IF_ABOVE = 7,
    IF_NEGATIVE = 8,
    IF_LESS = 12,
    IF_NOT_GREATER = 14,
    ALWAYS = -1
} Condition;

static inline Condition x86_opposite(Condition condition)
{
    return condition ^ 1;
}

/*
 * The opcode is in the low byte. A name gives the destination first: R is a register, M a register
 * or memory, and I a constant that the caller appends. An operation with no R has the DIGIT that
 * stands in its place.
 */
enum {
    MAP_0F = 1 << 8,
    MAP_0F38 = 2 << 8,
    MAP_0F3A = 3 << 8,
    PREFIX_66 = 1 << 10,
    PREFIX_F3 = 2 << 10,
    PREFIX_F2 = 3 << 10,
    WIDE = 1 << 12,
    LONG_VECTOR = 1 << 13,
    BYTE_R = 1 << 14, /* so that RSI stands for SIL, and not for DH */
    BYTE_M = 1 << 15
};
#define DIGIT(number) ((number) << 16)
typedef enum {
    ADC64_R_M = 0x13 | WIDE,
    ADD32_R_M = 0x03,
    ADD64_M_I32 = 0x81 | WIDE | DIGIT(0),
    ADD64_M_R = 0x01 | WIDE,
    ADD64_R_M = 0x03 | WIDE,
    ADD8_R_M = 0x02,
    AND32_M_I32 = 0x81 | DIGIT(4),
    AND32_M_I8 = 0x83 | DIGIT(4),
    AND32_R_M = 0x23,
    CALL_M = 0xff | DIGIT(2),
    CMOV64_R_M = 0x40 | MAP_0F | WIDE, /* plus the Condition */
    CMP32_M_I32 = 0x81 | DIGIT(7),
    CMP32_M_I8 = 0x83 | DIGIT(7),
    CMP32_R_M = 0x3b,
    CMP64_M_I32 = 0x81 | WIDE | DIGIT(7),
    CMP64_M_I8 = 0x83 | WIDE | DIGIT(7),
    CMP64_R_M = 0x3b | WIDE,
    CMP8_M_I8 = 0x80 | DIGIT(7),
    DEC32_M = 0xff | DIGIT(1),
    DIV32_M = 0xf7 | DIGIT(6),
    IDIV32_M = 0xf7 | DIGIT(7),
    IMUL32_M = 0xf7 | DIGIT(5),
    IMUL32_R_M = 0xaf | MAP_0F,
    IMUL32_R_M_I32 = 0x69,
    INC64_M = 0xff | WIDE | DIGIT(0),
    JMP_M = 0xff | DIGIT(4),
    LEA32_R_M = 0x8d,
    LEA64_R_M = 0x8d | WIDE,
    LZCNT64_R_M = 0xbd | MAP_0F | PREFIX_F3 | WIDE,
    MOV32_M_I32 = 0xc7 | DIGIT(0),
    MOV32_M_R = 0x89,
    MOV32_R_M = 0x8b,
    MOV64_M_I32 = 0xc7 | WIDE | DIGIT(0),
    MOV64_M_R = 0x89 | WIDE,
    MOV64_R_M = 0x8b | WIDE,
    MOV8_M_R = 0x88,
    MOVSX16_R_M = 0xbf | MAP_0F,
    MOVSX32_R_M = 0x63 | WIDE,
    MOVSX8_R_M = 0xbe | MAP_0F | BYTE_M,
    MOVZX16_R_M = 0xb7 | MAP_0F,
    MOVZX8_R_M = 0xb6 | MAP_0F | BYTE_M,
    MUL32_M = 0xf7 | DIGIT(4),
    NOT32_M = 0xf7 | DIGIT(2),
    OR32_M_I8 = 0x83 | DIGIT(1),
    OR32_R_M = 0x0b,
    OR64_M_R = 0x09 | WIDE,
    PREFETCH_M = 0x18 | MAP_0F | DIGIT(1),
    ROR32_R_M_I8 = 0xf0 | MAP_0F3A | PREFIX_F2, /* in the encoding of AVX */
    SAR32_M_I8 = 0xc1 | DIGIT(7),
    SET8_M = 0x90 | MAP_0F | BYTE_M, /* plus the Condition */
    SHL32_M_I8 = 0xc1 | DIGIT(4),
    SHL64_M_CL = 0xd3 | WIDE | DIGIT(4),
    SHR32_M_I8 = 0xc1 | DIGIT(5),
    SHR64_M_CL = 0xd3 | WIDE | DIGIT(5),
    SUB32_R_M = 0x2b,
    SUB64_R_M = 0x2b | WIDE,
    SUB8_M_I8 = 0x80 | DIGIT(5),
    TEST32_M_R = 0x85,
    TZCNT64_R_M = 0xbc | MAP_0F | PREFIX_F3 | WIDE,
    XOR32_R_M = 0x33,
} Operation;

/* An operation of 32 bits, for operands of this many bytes. */
static inline uint32_t x86_sized(uint32_t operation, size_t size)
{
    return size == 1   ? (operation & ~1U) | BYTE_R | BYTE_M
           : size == 2 ? operation | PREFIX_66
                       : operation | (size == 8 ? WIDE : 0);
}

/* A load into a general register, with zeros above. */
static inline Operation x86_zero_extension(size_t size)
{
    return size == 1 ? MOVZX8_R_M : size == 2 ? MOVZX16_R_M : size == 4 ? MOV32_R_M : MOV64_R_M;
}

/* The address base + (index << scale) + displacement. */
typedef struct {
    Register base, index;
    int32_t displacement;
    uint8_t scale;
} Memory;

/* An M. It is in memory if it has NO_REGISTER. */
typedef struct {
    Register reg;
    Memory memory;
} Operand;

/* Valgrind takes no longer translation. */
enum { CODE_LIMIT = 60000 };

typedef struct {
    size_t size;
    size_t jump_count;
    CodeJump jumps[CODE_LIMIT / JUMP_SIZE];
    uint8_t bytes[CODE_LIMIT + 256];
} Code;

/* The engine's own variables lie in the first 2 GiB. */
static inline Memory x86_at(const volatile void *variable)
{
    return (Memory){NO_REGISTER, NO_REGISTER, (int32_t)(Addr)variable, 0};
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
void x86_with_operand(Code *code, uint32_t operation, Register reg, Operand other);
void x86_with_memory(Code *code, uint32_t operation, Register reg, Memory memory);
void x86_with_register(Code *code, uint32_t operation, Register reg, Register other);

/* In the encoding of AVX, which has room for a third register, or NO_REGISTER. */
void x86_with_three(Code *code, uint32_t operation, Register reg, Register third, Operand other);

/* Between any register and memory. A load leaves zeros above its bytes. */
void x86_read(Code *code, Register reg, Memory memory, size_t size);
void x86_write(Code *code, Register reg, Memory memory, size_t size);

/* Between general registers. */
void x86_move(Code *code, Register reg, Register other);

/* In the shortest form. */
void x86_load(Code *code, Register reg, uint64_t value);
void x86_compare(Code *code, Operand wide, int32_t value);

/* Returns the offset after the jump, for x86_aim_jump. */
size_t x86_jump(Code *code, Condition condition);
void x86_aim_jump(Code *code, size_t jump, size_t target);

void x86_append_bytes(Code *code, const uint8_t *bytes, size_t size);

static inline Memory x86_in_guest(int offset)
{
    return (Memory){RBP, NO_REGISTER, offset, 0};
}

static inline Memory x86_offset(Register base, size_t offset)
{
    return (Memory){base, NO_REGISTER, (int32_t)offset, 0};
}

/* Of an array of 8-byte values. */
static inline Memory x86_element(const volatile void *array, Register index)
{
    return (Memory){NO_REGISTER, index, x86_at(array).displacement, 3};
}

static inline Memory x86_byte_of(const volatile void *array, Register offset)
{
    return (Memory){offset, NO_REGISTER, x86_at(array).displacement, 0};
}

static inline Operand x86_in_register(Register reg)
{
    return (Operand){.reg = reg};
}

static inline Operand x86_in_memory(Memory memory)
{
    return (Operand){NO_REGISTER, memory};
}

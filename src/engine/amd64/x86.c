#include "engine/amd64/x86.h"

enum { REX = 0x40, REX_WIDE = 8, REX_REG = 4, REX_INDEX = 2, REX_BASE = 1 };
enum { MODE_PLAIN = 0x00, MODE_BYTE = 0x40, MODE_LONG = 0x80, MODE_REGISTER = 0xc0 };
enum { HAS_SIB = RSP, SIB_NO_INDEX = RSP, SIB_NO_BASE = RBP };
enum { VEX_SHORT = 0xc5, VEX_LONG = 0xc4 };

static unsigned low_bits(Register reg)
{
    return (unsigned)reg & 7;
}

static bool is_high(Register reg)
{
    return reg != NO_REGISTER && (reg & 8);
}

static unsigned map_of(uint32_t operation)
{
    return operation / MAP_0F % 4;
}

static unsigned prefix_of(uint32_t operation)
{
    return operation / PREFIX_66 % 4;
}

INLINE unsigned find_rex_bits(uint32_t operation, Register reg, Operand other)
{
    bool is_memory = other.reg == NO_REGISTER;
    return (operation & WIDE ? REX_WIDE : 0) | (is_high(reg) ? REX_REG : 0) |
           (is_memory && is_high(other.memory.index) ? REX_INDEX : 0) |
           (is_high(is_memory ? other.memory.base : other.reg) ? REX_BASE : 0);
}

/* As x86_append, but the end stays in a register. */
INLINE uint8_t *put(uint8_t *end, uint32_t value, size_t size)
{
    *(LooseHalf *)end = value;
    return end + size;
}

INLINE void set_end(Code *code, const uint8_t *end)
{
    code->size = (size_t)(end - code->bytes);
    tl_assert(code->size <= CODE_LIMIT);
}

/* The opcode, and all that follows it but a constant. */
INLINE uint8_t *put_operands(uint8_t *end, uint32_t operation, Register reg, Operand other)
{
    unsigned field = reg == NO_REGISTER ? operation / DIGIT(1) % 8 : low_bits(reg);
    unsigned start = (operation & 0xff) | field << 11;
    if (other.reg != NO_REGISTER)
        return put(end, start | (MODE_REGISTER | low_bits(other.reg)) << 8, 2);
    Memory memory = other.memory;
    bool has_base = memory.base != NO_REGISTER;
    bool has_index = memory.index != NO_REGISTER;
    bool is_short = has_base && memory.displacement == (int8_t)memory.displacement;
    bool is_bare = has_base && memory.displacement == 0 && low_bits(memory.base) != SIB_NO_BASE;
    bool has_sib = !has_base || has_index || low_bits(memory.base) == HAS_SIB;
    unsigned mode = !has_base || is_bare ? MODE_PLAIN : is_short ? MODE_BYTE : MODE_LONG;
    unsigned sib = (unsigned)memory.scale << 6 |
                   (has_index ? low_bits(memory.index) : SIB_NO_INDEX) << 3 |
                   (has_base ? low_bits(memory.base) : SIB_NO_BASE);
    end = put(end, start | (mode | (has_sib ? HAS_SIB : low_bits(memory.base))) << 8 | sib << 16,
              2U + has_sib);
    return put(end, (uint32_t)memory.displacement, is_bare ? 0 : is_short ? 1 : 4);
}

INLINE void encode(Code *code, uint32_t operation, Register reg, Operand other)
{
    static const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2};
    unsigned rex = find_rex_bits(operation, reg, other);
    bool needs_rex = rex != 0 || ((operation & BYTE_R) && reg >= RSP) ||
                     ((operation & BYTE_M) && other.reg >= RSP);
    uint8_t *end =
        put(code->bytes + code->size, prefixes[prefix_of(operation)], prefix_of(operation) != 0);
    end = put(end, REX | rex, needs_rex);
    end = put(end, 0x0f, map_of(operation) != 0);
    set_end(code, put_operands(end, operation, reg, other));
}

void x86_with_operand(Code *code, uint32_t operation, Register reg, Operand other)
{
    encode(code, operation, reg, other);
}

void x86_with_register(Code *code, uint32_t operation, Register reg, Register other)
{
    encode(code, operation, reg, x86_in_register(other));
}

void x86_with_memory(Code *code, uint32_t operation, Register reg, Memory memory)
{
    encode(code, operation, reg, x86_in_memory(memory));
}

/* Its prefix has the bits of the registers inverted. */
void x86_with_three(Code *code, uint32_t operation, Register reg, Register third, Operand other)
{
    unsigned rex = find_rex_bits(operation, reg, other);
    unsigned last = (~(unsigned)(third == NO_REGISTER ? 0 : third) & 15) << 3 |
                    (operation & LONG_VECTOR ? 4 : 0) | prefix_of(operation);
    if ((rex & ~(unsigned)REX_REG) == 0 && map_of(operation) == 1)
        x86_append(code, VEX_SHORT | ((rex ? 0 : 0x80) | last) << 8, 2);
    else
        x86_append(code,
                   VEX_LONG | ((~rex & 7) << 5 | map_of(operation)) << 8 |
                       ((rex & REX_WIDE ? 0x80 : 0) | last) << 16,
                   3);
    set_end(code, put_operands(code->bytes + code->size, operation, reg, other));
}

/* vmovss, vmovsd or vmovups. The store's opcode is one more. */
static uint32_t find_vector_load(size_t size)
{
    return 0x10 | MAP_0F |
           (size == 4    ? PREFIX_F3
            : size == 8  ? PREFIX_F2
            : size == 32 ? LONG_VECTOR
                         : 0);
}

void x86_read(Code *code, Register reg, Memory memory, size_t size)
{
    if (reg >= XMM0)
        x86_with_three(code, find_vector_load(size), reg, NO_REGISTER, x86_in_memory(memory));
    else
        x86_with_memory(code, x86_zero_extension(size), reg, memory);
}

void x86_write(Code *code, Register reg, Memory memory, size_t size)
{
    if (reg >= XMM0)
        x86_with_three(code, find_vector_load(size) + 1, reg, NO_REGISTER, x86_in_memory(memory));
    else
        x86_with_memory(code, x86_sized(MOV32_M_R, size), reg, memory);
}

void x86_move(Code *code, Register reg, Register other)
{
    if (reg != other)
        x86_with_register(code, MOV64_R_M, reg, other);
}

void x86_load(Code *code, Register reg, uint64_t value)
{
    bool is_wide = value > UINT32_MAX;
    unsigned rex = (is_wide ? REX_WIDE : 0) | (reg > RDI ? REX_BASE : 0);
    x86_append(code, REX | rex, rex != 0);
    x86_append(code, 0xb8 | low_bits(reg), 1);
    x86_append(code, value, is_wide ? 8 : 4);
}

void x86_compare(Code *code, Operand wide, int32_t value)
{
    bool is_short = value == (int8_t)value;
    encode(code, is_short ? CMP64_M_I8 : CMP64_M_I32, NO_REGISTER, wide);
    x86_append(code, (uint32_t)value, is_short ? 1 : 4);
}

size_t x86_jump(Code *code, Condition condition)
{
    if (condition == ALWAYS)
        x86_append(code, 0xe9, 5);
    else
        x86_append(code, 0x0f | (0x80 | (unsigned)condition) << 8, 6);
    return code->size;
}

void x86_aim_jump(Code *code, size_t jump, size_t target)
{
    uint32_t distance = (uint32_t)(target - jump);
    code->jumps[code->jump_count++] = (CodeJump){(uint16_t)jump, (uint16_t)target};
    __builtin_memcpy(code->bytes + jump - sizeof distance, &distance, sizeof distance);
}

void x86_append_bytes(Code *code, const uint8_t *bytes, size_t size)
{
    tl_assert(code->size + size <= CODE_LIMIT);
    copy_bytes(code->bytes + code->size, bytes, size);
    code->size += size;
}

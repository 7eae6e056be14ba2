#include "engine/amd64/x86.h"

enum { REX = 0x40, REX_WIDE = 8, REX_REG = 4, REX_INDEX = 2, REX_BASE = 1 };
enum { MODE_PLAIN = 0x00, MODE_BYTE = 0x40, MODE_LONG = 0x80, MODE_REGISTER = 0xc0 };
enum { SCALE_8 = 0xc0, HAS_SIB = RSP, SIB_NO_INDEX = RSP, SIB_NO_BASE = RBP };

static unsigned low_bits(Register reg)
{
    return (unsigned)reg & 7;
}

/* Everything up to the byte that names the operands, whose other fields are in `mode`. */
static void start(Code *code, Operation operation, Register reg, Memory other, unsigned mode)
{
    unsigned rex = (operation & WIDE ? REX_WIDE : 0) | (reg > RDI ? REX_REG : 0) |
                   (other.index > RDI ? REX_INDEX : 0) | (other.base > RDI ? REX_BASE : 0);
    x86_append(code, REX | rex, rex != 0);
    x86_append(code, operation >> 8, (operation & 0xff00) != 0);
    unsigned field = reg == NO_REGISTER ? operation / DIGIT(1) : low_bits(reg);
    x86_append(code, (operation & 0xff) | (mode | field << 3) << 8, 2);
}

void x86_with_register(Code *code, Operation operation, Register reg, Register other)
{
    start(code, operation, reg, (Memory){other, NO_REGISTER, 0}, MODE_REGISTER | low_bits(other));
}

void x86_with_memory(Code *code, Operation operation, Register reg, Memory memory)
{
    bool has_base = memory.base != NO_REGISTER;
    bool has_index = memory.index != NO_REGISTER;
    bool is_short = has_base && memory.displacement == (int8_t)memory.displacement;
    bool has_sib = !has_base || has_index || low_bits(memory.base) == HAS_SIB;
    unsigned mode = !has_base ? MODE_PLAIN : is_short ? MODE_BYTE : MODE_LONG;
    start(code, operation, reg, memory, mode | (has_sib ? HAS_SIB : low_bits(memory.base)));
    x86_append(
        code,
        (has_index ? (has_base ? 0 : SCALE_8) | low_bits(memory.index) << 3 : SIB_NO_INDEX << 3) |
            (has_base ? low_bits(memory.base) : SIB_NO_BASE),
        has_sib);
    x86_append(code, (uint32_t)memory.displacement, is_short ? 1 : 4);
}

void x86_load(Code *code, Register reg, uint64_t value)
{
    bool is_wide = value > UINT32_MAX;
    unsigned rex = (is_wide ? REX_WIDE : 0) | (reg > RDI ? REX_BASE : 0);
    x86_append(code, REX | rex, rex != 0);
    x86_append(code, 0xb8 | low_bits(reg), 1);
    x86_append(code, value, is_wide ? 8 : 4);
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
    __builtin_memcpy(code->bytes + jump - sizeof distance, &distance, sizeof distance);
}

/* Reads up to 7 bytes past the end. */
void x86_append_bytes(Code *code, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        __builtin_memcpy(&word, bytes + done, sizeof word);
        x86_append(code, word, MIN(size - done, sizeof word));
    }
}

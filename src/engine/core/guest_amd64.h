/* x86-64, for guest.h. Registers are named by their offsets in a GuestState. */
#pragma once

#include <libvex_guest_amd64.h>

typedef VexGuestAMD64State GuestState;

#define GUEST_PLATFORM "amd64-linux"

enum {
    GUEST_PC = GUEST_OFFSET(guest_RIP),
    GUEST_SP = GUEST_OFFSET(guest_RSP),
    GUEST_FRAME = GUEST_OFFSET(guest_RBP),
    GUEST_RESULT = GUEST_OFFSET(guest_RAX), /* also Go's first argument */
    GUEST_GOROUTINE = GUEST_OFFSET(guest_R14),
    GUEST_FIRST_GENERAL = GUEST_OFFSET(guest_RAX),
    GUEST_LAST_GENERAL = GUEST_OFFSET(guest_R15),
    GUEST_LINK = -1,       /* the register in which a call leaves the return address, if any */
    GUEST_CALL_PUSHES = 8, /* in bytes */
    GUEST_STACK_STEP = 8   /* the least by which the stack pointer moves */
};

static const int guest_arguments[] = {GUEST_OFFSET(guest_RDI), GUEST_OFFSET(guest_RSI),
                                      GUEST_OFFSET(guest_RDX), GUEST_OFFSET(guest_RCX),
                                      GUEST_OFFSET(guest_R8),  GUEST_OFFSET(guest_R9)};

/* In the order of DWARF's numbers. */
static const int guest_dwarf_registers[] = {
    GUEST_OFFSET(guest_RAX), GUEST_OFFSET(guest_RDX), GUEST_OFFSET(guest_RCX),
    GUEST_OFFSET(guest_RBX), GUEST_OFFSET(guest_RSI), GUEST_OFFSET(guest_RDI),
    GUEST_OFFSET(guest_RBP), GUEST_OFFSET(guest_RSP), GUEST_OFFSET(guest_R8),
    GUEST_OFFSET(guest_R9),  GUEST_OFFSET(guest_R10), GUEST_OFFSET(guest_R11),
    GUEST_OFFSET(guest_R12), GUEST_OFFSET(guest_R13), GUEST_OFFSET(guest_R14),
    GUEST_OFFSET(guest_R15)};

static const int guest_system_call_arguments[] = {GUEST_OFFSET(guest_RDI), GUEST_OFFSET(guest_RSI),
                                                  GUEST_OFFSET(guest_RDX), GUEST_OFFSET(guest_R10),
                                                  GUEST_OFFSET(guest_R8),  GUEST_OFFSET(guest_R9)};

/* The first instruction of a request to valgrind: rol $3, %rdi. */
#define GUEST_REQUEST_START "\x48\xc1\xc7\x03"

enum { GUEST_STUB_SIZE = 7 };

/* Whether the code only jumps on, through the table of a dynamic linker. */
static inline bool guest_is_stub(const uint8_t code[GUEST_STUB_SIZE])
{
    enum { BOUND_PREFIX = 0xf2 };
    if (bytes_are_equal(code, "\xf3\x0f\x1e\xfa", 4)) /* endbr64 */
        code += 4;
    return bytes_are_equal(code + (*code == BOUND_PREFIX), "\xff\x25", 2); /* jmp *OFFSET(%rip) */
}

enum { GUEST_GETTER_SIZE = 11 }; /* 0 where the next function finds nothing */

/* The address of the variable that a function does nothing but return, or 0. */
static inline Addr guest_find_variable_of_getter(const uint8_t code[GUEST_GETTER_SIZE])
{
    enum { REX_WIDE = 0x48, LOAD_SIZE = 6 };
    int32_t distance = 0;
    code += bytes_are_equal(code, "\xf3\x0f\x1e\xfa", 4) ? 4 : 0; /* endbr64 */
    code += *code == REX_WIDE;
    __builtin_memcpy(&distance, code + 2, sizeof distance);
    return bytes_are_equal(code, "\x8b\x05", 2) /* mov DISTANCE(%rip), %eax */
               ? (Addr)code + LOAD_SIZE + (Addr)(int64_t)distance
               : 0;
}

/*
 * Valgrind runs `rep movs` and `rep stos` once for each element. This gives the element's size, or
 * 0 for another instruction.
 */
static inline size_t guest_string_step_size(const uint8_t *code, size_t length)
{
    enum { REP = 0xf3, HALF = 0x66, MOVSB = 0xa4, STOSB = 0xaa, REX = 0x40, REX_WIDE = 0x48 };
    if (length < 2 || ((code[length - 1] & ~1) != MOVSB && (code[length - 1] & ~1) != STOSB))
        return 0;
    size_t size = 4;
    bool repeats = false;
    for (const uint8_t *prefix = code; prefix < code + length - 1; prefix++) {
        if (*prefix != REP && *prefix != HALF && (*prefix & 0xf0) != REX)
            return 0;
        repeats |= *prefix == REP;
        size = *prefix == HALF ? 2 : (*prefix & 0xf8) == REX_WIDE ? 8 : size;
    }
    return !repeats ? 0 : code[length - 1] & 1 ? size : 1;
}

/* What valgrind's decoder knows of the processor. */
static inline uint64_t guest_features(const VexArchInfo *processor)
{
    return processor->hwcaps;
}

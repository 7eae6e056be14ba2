/* 64-bit Arm, for guest.h. guest_amd64.h says what each name is for. */
#pragma once

#include <libvex_guest_arm64.h>

typedef VexGuestARM64State GuestState;

#define GUEST_PLATFORM "arm64-linux"

enum {
    GUEST_PC = GUEST_OFFSET(guest_PC),
    GUEST_SP = GUEST_OFFSET(guest_XSP),
    GUEST_FRAME = GUEST_OFFSET(guest_X29),
    GUEST_RESULT = GUEST_OFFSET(guest_X0),
    GUEST_GOROUTINE = GUEST_OFFSET(guest_X28),
    GUEST_FIRST_GENERAL = GUEST_OFFSET(guest_X0),
    GUEST_LAST_GENERAL = GUEST_OFFSET(guest_XSP),
    GUEST_LINK = GUEST_OFFSET(guest_X30),
    GUEST_CALL_PUSHES = 0,
    GUEST_STACK_STEP = 16
};

static const int guest_arguments[] = {
    GUEST_OFFSET(guest_X0), GUEST_OFFSET(guest_X1), GUEST_OFFSET(guest_X2), GUEST_OFFSET(guest_X3),
    GUEST_OFFSET(guest_X4), GUEST_OFFSET(guest_X5), GUEST_OFFSET(guest_X6), GUEST_OFFSET(guest_X7)};

/* In the order of DWARF's numbers. */
static const int guest_dwarf_registers[] = {
    GUEST_OFFSET(guest_X0),  GUEST_OFFSET(guest_X1),  GUEST_OFFSET(guest_X2),
    GUEST_OFFSET(guest_X3),  GUEST_OFFSET(guest_X4),  GUEST_OFFSET(guest_X5),
    GUEST_OFFSET(guest_X6),  GUEST_OFFSET(guest_X7),  GUEST_OFFSET(guest_X8),
    GUEST_OFFSET(guest_X9),  GUEST_OFFSET(guest_X10), GUEST_OFFSET(guest_X11),
    GUEST_OFFSET(guest_X12), GUEST_OFFSET(guest_X13), GUEST_OFFSET(guest_X14),
    GUEST_OFFSET(guest_X15), GUEST_OFFSET(guest_X16), GUEST_OFFSET(guest_X17),
    GUEST_OFFSET(guest_X18), GUEST_OFFSET(guest_X19), GUEST_OFFSET(guest_X20),
    GUEST_OFFSET(guest_X21), GUEST_OFFSET(guest_X22), GUEST_OFFSET(guest_X23),
    GUEST_OFFSET(guest_X24), GUEST_OFFSET(guest_X25), GUEST_OFFSET(guest_X26),
    GUEST_OFFSET(guest_X27), GUEST_OFFSET(guest_X28)};

static const int guest_system_call_arguments[] = {GUEST_OFFSET(guest_X0), GUEST_OFFSET(guest_X1),
                                                  GUEST_OFFSET(guest_X2), GUEST_OFFSET(guest_X3),
                                                  GUEST_OFFSET(guest_X4), GUEST_OFFSET(guest_X5)};

/* ror x12, x12, #3 */
#define GUEST_REQUEST_START "\x8c\x0d\xcc\x93"

enum { GUEST_STUB_SIZE = 12 };

static inline bool guest_is_stub(const uint8_t code[GUEST_STUB_SIZE])
{
    const uint32_t *words = (const uint32_t *)code;
    words += *words == 0xd503245f;                  /* bti c */
    return (words[0] & 0x9f00001f) == 0x90000010 && /* adrp x16, PAGE */
           (words[1] & 0xffc003ff) == 0xf9400211;   /* ldr x17, [x16, #OFFSET] */
}

enum { GUEST_GETTER_SIZE = 0 };

static inline Addr guest_find_variable_of_getter(const uint8_t *code UNUSED)
{
    return 0;
}

static inline size_t guest_string_step_size(const uint8_t *code UNUSED, size_t length UNUSED)
{
    return 0;
}

static inline uint64_t guest_features(const VexArchInfo *processor)
{
    return processor->hwcaps | (uint64_t)processor->arm64_dMinLine_lg2_szB << 32 |
           (uint64_t)processor->arm64_iMinLine_lg2_szB << 40 |
           (uint64_t)processor->arm64_requires_fallback_LLSC << 48;
}

/*
 * The processor that the program runs on. Each architecture has a header with the same few facts,
 * and nothing else outside its own back end names a register.
 */
#pragma once

#include "engine/core/core.h"

#define GUEST_OFFSET(name) ((int)offsetof(GuestState, name))

#if defined(VGA_amd64)
#include "engine/core/guest_amd64.h"
#elif defined(VGA_arm64)
#include "engine/core/guest_arm64.h"
#endif

/* Valgrind keeps two shadow copies after each thread's registers. These are their uses. */
enum {
    SHADOW_BACKEND = sizeof(GuestState), /* two words */
    SHADOW_PENDING_CALL = SHADOW_BACKEND + 2 * sizeof(Addr),
    SHADOW_LINKED_ADDRESS = SHADOW_PENDING_CALL + sizeof(Addr),
    SHADOW_LINKED_VALUE = SHADOW_LINKED_ADDRESS + sizeof(Addr),
    SHADOW_UNREAD = 2 * sizeof(GuestState) /* room for a value of any size */
};

/* Of the thread that is running translated code, or that last did. */
extern GuestState *running_guest;

static inline Addr *guest_register(GuestState *guest, int offset)
{
    return (Addr *)((char *)guest + offset);
}

/* At the first instruction of a C function. */
Addr *guest_argument(GuestState *guest, size_t index);

/* These work for any thread, and at any time. */
Addr guest_read(ThreadId thread, int offset);
void guest_write(ThreadId thread, int offset, Addr value);

/* For a thread that has just made a call, or is in a function that has pushed nothing. */
Addr guest_return_address(ThreadId thread);

/* The ways into and out of translated code. trampolines.S has the parts that handle registers. */
#pragma once

#include "engine/core.h"

/* The translations of recent targets of indirect jumps and returns. */
enum { JUMP_BITS = 14, JUMP_FACTOR = 0x61c88647 };

typedef struct {
    Addr guest[1 << JUMP_BITS];
    Addr host[1 << JUMP_BITS];
} JumpTable;

extern JumpTable jump_table;

/* The slow paths. They take the address in RAX, the size in CL and the instruction in RDX. */
extern void (*const dispatch_fetch)(void), (*const dispatch_read)(void),
    (*const dispatch_write)(void);

void dispatch_init(void);

/* To be called whenever valgrind has left translated code. */
void dispatch_after_leaving(void);

/* For trampolines.S: the translation of the guest's next instruction, or 0 if there is none yet. */
Addr dispatch_find(const VexGuestAMD64State *guest);

/* The ways into and out of translated code. The .S files here have them. */
#pragma once

#include "engine/core/guest.h"
#include "engine/profile/tally.h"
#include "engine/sim/line_watch.h"

_Static_assert(GUEST_PC == 184 && offsetof(Tally, packed) == 0, "trampolines.S has these numbers");
_Static_assert(offsetof(FirstLevel, usual_way_slots) == 1 << 20 &&
                   offsetof(FirstLevel, usual_lines) == (1 << 20) + 4096 &&
                   offsetof(LineSlot, time) == 8 && offsetof(MissQueue, misses) == 8 &&
                   MISS_QUEUE_SIZE == 128 && sizeof(Miss) == 32 && offsetof(Miss, size) == 20 &&
                   offsetof(Miss, tally) == 28 && WAIT_OVERLAPPED == 0 && WAIT_USUAL == 1 &&
                   WAIT_COUNT == 3 && ACCESS_READ == 1 && ACCESS_WRITE == 2 &&
                   FILTER_LINE_BITS == 6 && FILTER_LINE_COUNT == 1 << 13 && PAGE_BITS == 12 &&
                   TRANSLATION_COUNT == 1 << 12,
               "miss_trampolines.S has these numbers");
_Static_assert(sizeof(LineUse) == 64 && offsetof(LineUse, in_way.former_time) == 24 &&
                   offsetof(LineUse, context_tag) == 48 && offsetof(LineUse, miss) == 57 &&
                   offsetof(LineUseQueue, limit) == 8200 && USE_MISS == 2,
               "and these");

/* Calls valgrind's dispatcher, and fills the registers on the way to `code`. */
void trampolines_run(UWord *outcome, GuestState *guest, Addr code);

/* Translated code may lie anywhere, so it reaches each through a pointer in the first 2 GiB. */
typedef void (*const Trampoline)(void);

/* The slow paths. They take the address in RAX, the size in CL, the Wait in CH and the instruction
 * in RDX. */
extern Trampoline trampoline_fetch, trampoline_read, trampoline_write;
extern Trampoline trampoline_watched_read, trampoline_watched_write;

/* The same, but faster, for a cache of the usual geometry and a processor with AVX2. */
extern Trampoline trampoline_usual_fetch, trampoline_usual_read, trampoline_usual_write;
extern Trampoline trampoline_usual_watched_read, trampoline_usual_watched_write;

/* The same through the MissFilter. Their Misses have no context. */
extern Trampoline trampoline_filtered_fetch, trampoline_filtered_read, trampoline_filtered_write;

/* Hands the held costs over, calls the function in R11 with RAX and RCX, and keeps the rest. */
extern Trampoline trampoline_helper;

/* The same where the block is about to be left, and so has nothing in vector registers. */
extern Trampoline trampoline_helper_at_exit;

/* These four are in call_trampolines.S. The first takes the function in RAX. */
extern Trampoline trampoline_enter_tally;

/* Each takes the return address in RAX, and the second the caller's tag in RDX. */
extern Trampoline trampoline_call_from_tally, trampoline_push_frame;

/* Takes the target in RDX. */
extern Trampoline trampoline_pop_frame;

/* Called, with the exit's number after the call. */
extern Trampoline trampoline_link;

/* Each is jumped to with the guest's next address in RAX. */
extern Trampoline trampoline_indirect, trampoline_time_is_over;

/* Jumped to with valgrind's code for the reason in RBP, as its own is. */
extern Trampoline trampoline_assisted;

/* Whether translated code may have vectors of 32 bytes in its registers. */
extern bool trampolines_have_avx2;

/* Whether it holds costs. Otherwise their registers count mispredictions. */
extern bool trampolines_hold_costs;

/* Whether the clock and the branch history are in their registers, and not in their variables. */
extern bool trampolines_hold_registers;

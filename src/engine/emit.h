/*
 * The machine code that the engine adds to a block. RBP points to the guest's state. RAX, RCX, RDX,
 * R11 and the flags are free between two statements of valgrind's intermediate code.
 */
#pragma once

#include "engine/block.h"
#include "engine/code_cache.h"
#include "engine/x86.h"

/* Valgrind's compiler is kept from using these, and trampolines.S fills them. */
#define CLOCK R12
#define HISTORY R13

/* The block so far. The emit_ functions add to it. */
typedef struct {
    Code code; /* position-independent; each Stretch's cells are still to be filled in */
    uint8_t after_first_fetch; /* an offset; see Entrance */
    size_t stretch_count;
    Stretch stretches[BLOCK_STRETCH_LIMIT];
} Emitted;

extern Emitted emitted;

/* emit_checks.c: the caches. Each Check's slow path comes after the block's last exit. */
void emit_checks_start(void);
void emit_check(size_t index, Register base);
void emit_slow_paths(void);

/* emit_counts.c: counters and branches. `target` holds that of an indirect branch. */
void emit_count(Stretch stretch, Register target);
void emit_guarded_count(Stretch stretch);
void emit_add_stretch(Stretch stretch);

/*
 * emit_profile.c: costs by context. The first follows a stretch's own count, with the offset of its
 * cell in RAX if it has a branch. The second is shorter and slower, for a guarded access.
 */
void emit_profile_count(Stretch *stretch);
void emit_profile_count_briefly(Stretch *stretch);
void emit_profile_start(void);
void emit_profile_exit(const Exit *exit, Register target);
void emit_profile_slow_paths(void);

/* emit_jumps.c: the way in, and the ways out, each of which has a slow path too. */
void emit_time_check(void);
void emit_direct_jump(Addr target, Entrance entrance);
void emit_indirect_jump(Register target);
void emit_jump_slow_paths(void);

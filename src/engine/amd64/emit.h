/*
 * The machine code that the engine adds to a block. RBP points to the guest's state. RAX, RCX, RDX,
 * R11 and the flags are free between two statements of valgrind's intermediate code. The
 * engine's variables lie in the first 2 GiB, so each is an address of 32 bits.
 *
 * The emit_ files show each sequence in the assembler's AT&T syntax. Capitals stand for constants,
 * and with % for a register that the compiler has chosen.
 */
#pragma once

#include "engine/amd64/code_cache.h"
#include "engine/amd64/plan.h"
#include "engine/amd64/x86.h"

/* Valgrind's compiler is kept from using these, and trampolines.S fills them. */
#define CLOCK R12
#define HISTORY R13

/* The same. See held_costs.h. */
#define FIRST_COSTS R14
#define SECOND_COSTS R15

/* The block so far. The emit_ functions add to it. */
typedef struct {
    Code code; /* position-independent; each Stretch's cells are still to be filled in */
    uint8_t after_lookup, after_first_fetch; /* offsets; see Entrance */
    bool is_valgrinds; /* its compiler's code calls helpers directly, so no costs may stay held */
    size_t exit_count;
    CodeExit exits[BLOCK_ITEM_LIMIT];
} Emitted;

extern Emitted emitted;

/* emit_checks.c: the caches. Each Check's slow path comes after the block's last exit. */
void emit_checks_start(void);
void emit_check(size_t index, Register base);
void emit_slow_paths(void);

/* emit_used_bytes.c: for --data, after a hit. RAX points to the line's time, and for the first RCX
 * has the offset in the line. */
void emit_used_bytes(const Check *check, bool is_of_last_byte);
void emit_used_bytes_of_known_line(const Check *check, Addr line);

/* emit_counts.c: counters and branches. `target` holds that of an indirect branch. */
void emit_count(Stretch stretch, Register target);
void emit_guarded_count(Stretch stretch);

/*
 * emit_profile.c: costs by context. The first follows a stretch's own count, with the offset of its
 * cell in RAX if it has a branch. The second is shorter and slower, for a guarded access.
 */
void emit_profile_count(Stretch *stretch);
void emit_profile_count_briefly(Stretch *stretch);
void emit_profile_start(void);
void emit_hand_over(void);                         /* of the held costs; it changes RAX and RCX */
bool emit_profile_tallies(const Stretch *stretch); /* so that it needs no count of its own */
void emit_profile_exit(const PlannedExit *exit, Register target);

/*
 * emit_calls.c: calls of the engine's functions, which keep all registers. One with a condition
 * lies after the block's last exit, and goes on at the next emit_resume. `argument` may be
 * NO_REGISTER, and the second argument is RCX.
 */
typedef enum { CALL_WITHIN_BLOCK, CALL_AT_EXIT } CallPlace;
void emit_calls_start(void);
void emit_call(Addr function, Register argument, CallPlace place);
void emit_call_if(Condition condition, Addr function, Register argument, CallPlace place);
void emit_resume(void);
void emit_conditional_calls(void);

/* emit_stack_checks.c: the tests by which a runtime follows its interpreter. */
void emit_stack_checks(const StackChecks *checks, Addr fixed_target, Register target);

/* emit_jumps.c: the way in, and the ways out. */
void emit_time_check(void);
void emit_side_exit_start(Condition stays);
void emit_side_exit_end(void);
void emit_flags_start(void);
void emit_direct_jump(const PlannedExit *exit, bool is_forward); /* after the one above */
void emit_assisted_jump(void);
void emit_indirect_jump(Register target);
void emit_jump_slow_paths(void);

#include "engine/amd64/emit.h"

#include "engine/amd64/trampolines.h"

static Code *const code = &emitted.code;

static struct {
    CodeExit exit; /* the one that is open, or that comes next */
    size_t not_in_table;
    Register target; /* of that jump, or NO_REGISTER */
} state;

/*
 *     decl  COUNTER(%rbp)
 *     js    time_is_over
 *
 * Valgrind's own check jumps when it passes.
 */
void emit_time_check(void)
{
    emitted.exit_count = 0;
    state.exit = (CodeExit){0};
    state.target = NO_REGISTER;
    x86_with_memory(code, DEC32_M, NO_REGISTER, x86_in_guest(GUEST_OFFSET(host_EvC_COUNTER)));
    x86_jump(code, IF_NEGATIVE);
    tl_assert(code->size == TIME_CHECK_SIZE);
}

static void end_exit(void)
{
    state.exit.end = (uint16_t)code->size;
    emitted.exits[emitted.exit_count++] = state.exit;
    state.exit = (CodeExit){.start = state.exit.end};
}

/*
 *         jCC   stay
 *         EXIT
 *     stay:
 */
void emit_side_exit_start(Condition stays)
{
    state.exit = (CodeExit){.start = (uint16_t)x86_jump(code, stays), .is_side_exit = true};
}

void emit_side_exit_end(void)
{
    x86_aim_jump(code, state.exit.start, code->size);
    end_exit();
}

/* A block's last exit has all code after a side exit. A jump must fit where the block starts. */
void emit_flags_start(void)
{
    const uint64_t no_operation = 0x0000441f0f;
    if (code->size < (size_t)emitted.after_first_fetch + JUMP_SIZE)
        x86_append(code, no_operation, JUMP_SIZE);
    state.exit.flags_start = (uint16_t)code->size;
    if (state.exit.start == 0)
        state.exit.start = state.exit.flags_start;
}

/*
 *     call  *trampoline_link
 *     NUMBER                              of the exit, which that finds by its return address
 */
void emit_direct_jump(const PlannedExit *exit, bool is_forward)
{
    x86_with_memory(code, CALL_M, NO_REGISTER, x86_at(&trampoline_link));
    x86_append(code, 0, sizeof(uint32_t));
    state.exit.target = exit->target;
    state.exit.entrance = !is_forward           ? ENTER_AT_START
                          : exit->stays_in_line ? ENTER_AFTER_FIRST_FETCH
                                                : ENTER_AFTER_LOOKUP;
    state.exit.keeps_tally = exit->stretch.is_tallied && exit->stretch.transfer != TRANSFER_CALL &&
                             code_function_blurs(block.function, exit->target);
    state.exit.is_direct = true;
    if (!state.exit.is_side_exit)
        end_exit();
}

/*
 *     jmp   *trampoline_assisted
 */
void emit_assisted_jump(void)
{
    x86_with_memory(code, JMP_M, NO_REGISTER, x86_at(&trampoline_assisted));
}

/*
 *     imul  $JUMP_FACTOR, %TARGET, %ecx
 *     and   $MASK, %ecx
 *     cmp   jump_table.guest(%rcx), %TARGET
 *     jne   not_in_table
 *     jmp   *jump_table.host(%rcx)
 *
 * Each exit has a jump of its own, which the processor predicts better than one shared by all.
 */
void emit_indirect_jump(Register target)
{
    x86_with_register(code, IMUL32_R_M_I32, RCX, target);
    x86_append(code, JUMP_FACTOR, 4);
    x86_with_register(code, AND32_M_I32, NO_REGISTER, RCX);
    x86_append(code, sizeof jump_table - sizeof *jump_table, 4);
    x86_with_memory(code, CMP64_R_M, target, x86_byte_of(&jump_table->guest, RCX));
    state.not_in_table = x86_jump(code, IF_NOT_EQUAL);
    state.target = target;
    x86_with_memory(code, JMP_M, NO_REGISTER, x86_byte_of(&jump_table->host, RCX));
}

/*
 *     not_in_table:  mov   %TARGET, %rax
 *                    jmp   *trampoline_indirect
 *
 *     time_is_over:  mov   $ENTRY, %rax
 *                    jmp   *trampoline_time_is_over
 */
void emit_jump_slow_paths(void)
{
    if (state.target != NO_REGISTER) {
        x86_aim_jump(code, state.not_in_table, code->size);
        x86_with_register(code, MOV64_M_R, state.target, RAX);
        x86_with_memory(code, JMP_M, NO_REGISTER, x86_at(&trampoline_indirect));
    }
    x86_aim_jump(code, TIME_CHECK_SIZE, code->size);
    x86_load(code, RAX, block.entry);
    x86_with_memory(code, JMP_M, NO_REGISTER, x86_at(&trampoline_time_is_over));
}

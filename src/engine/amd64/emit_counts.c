#include "engine/amd64/emit.h"

#include "engine/amd64/held_costs.h"
#include "engine/amd64/trampolines.h"
#include "engine/sim/predictor.h"

static Code *const code = &emitted.code;

static uint32_t index_of(const Stretch *stretch)
{
    return predictor_index(block.address + stretch->sum.offset);
}

static uint16_t long_row_of(const Stretch *stretch)
{
    return predictor_long_row(block.address + stretch->sum.offset);
}

static void shift(Operation operation, Register reg, uint8_t bits)
{
    x86_with_register(code, operation, NO_REGISTER, reg);
    x86_append(code, bits, 1);
}

/*
 *     incq  CELLS(%CELL)                  CELLS is filled in when the block is installed
 *
 * `cell` holds the offset of the cell to count in, or is NO_REGISTER for the first.
 */
static void count(Stretch *stretch, Register cell)
{
    if (emit_profile_tallies(stretch))
        return;
    x86_with_memory(code, INC64_M, NO_REGISTER, x86_offset(cell, INT32_MAX));
    stretch->cells_offset = (uint16_t)(code->size - sizeof(uint32_t));
}

/* A write to a cell, whose address comes late, holds up the writes that follow it. */
static bool holds_mispredictions(void)
{
    return !trampolines_hold_costs && !emitted.is_valgrinds;
}

/*
 *     shr    $20, %eax                    leaves CELL_MISSED_BY_SHORT in the carry
 *     adc    %rax, %r14
 *     add    %rax, %r15
 *     incq   CELLS
 */
static void hold_conditional_outcome(Stretch *stretch)
{
    enum { CELL_SIZE_BITS = 3 };
    _Static_assert(CELL_MISSED_BY_SHORT == 1 && CELL_MISSED_BY_BOTH == 2, "each is one bit");
    shift(SHR32_M_I8, RAX, 16 + CELL_SIZE_BITS + 1);
    x86_with_register(code, ADC64_R_M, FIRST_COSTS, RAX);
    x86_with_register(code, ADD64_R_M, SECOND_COSTS, RAX);
    count(stretch, NO_REGISTER);
}

/*
 *     add    %rax, held_mispredictions.indirect
 *     add    %rdx, %r15
 *     incq   CELLS
 */
static void hold_indirect_outcome(Stretch *stretch)
{
    x86_with_memory(code, ADD64_M_R, RAX, x86_at(&held_mispredictions.indirect));
    x86_with_register(code, ADD64_R_M, SECOND_COSTS, RDX);
    count(stretch, NO_REGISTER);
}

/*
 * As predictor_run_conditional.
 *
 *     movzbl %r13b, %edx
 *     mov    %r13d, %ecx
 *     shr    $32 - LONG_STATE_BITS, %ecx
 *     movzbl ROW(%rdx), %eax
 *     add    LONG_ROW(%rcx), %al
 *     mov    STEPS(%rax), %eax
 *     mov    %al, ROW(%rdx)
 *     mov    %ah, LONG_ROW(%rcx)
 *     shr    $16, %eax                    these two unless the outcome is held
 *     incq   CELLS(%rax)
 *     lea    STEP(%r13,%r13), %r13d
 */
static void count_conditional_branch(Stretch *stretch)
{
    Memory state = x86_byte_of(predictor.states + predictor_row(index_of(stretch)), RDX);
    Memory long_state = x86_byte_of(predictor.long_states + long_row_of(stretch), RCX);
    x86_with_register(code, MOVZX8_R_M, RDX, HISTORY);
    x86_with_register(code, MOV32_R_M, RCX, HISTORY);
    shift(SHR32_M_I8, RCX, 32 - LONG_STATE_BITS);
    x86_with_memory(code, MOVZX8_R_M, RAX, state);
    x86_with_memory(code, ADD8_R_M, RAX, long_state);
    x86_with_memory(code, MOV32_R_M, RAX, x86_byte_of(predictor.steps[stretch->branch], RAX));
    x86_with_memory(code, MOV8_M_R, RAX, state);
    x86_with_memory(code, MOV8_M_R, AH, long_state);
    if (holds_mispredictions()) {
        hold_conditional_outcome(stretch);
    } else {
        shift(SHR32_M_I8, RAX, 16);
        count(stretch, RAX);
    }
    x86_with_memory(code, LEA32_R_M, HISTORY,
                    (Memory){HISTORY, HISTORY, (int32_t)predictor_step_of(stretch->branch), 0});
}

/*
 *     xor   %RESULT, %RESULT
 *     cmp   KNOWN, %TARGET
 *     setne %RESULT
 *     mov   %TARGET, KNOWN
 */
static void replace_target(Memory known, Register target, Register result)
{
    x86_with_register(code, XOR32_R_M, result, result);
    x86_with_memory(code, CMP64_R_M, target, known);
    x86_with_register(code, SET8_M + IF_NOT_EQUAL, NO_REGISTER, result);
    x86_with_memory(code, MOV64_M_R, target, known);
}

/*
 * As predictor_run_indirect.
 *
 *     mov    path, %edx
 *     lea    LONG_ROW(%rdx), %ecx
 *     imul   $HASH_FACTOR, %ecx, %ecx
 *     shr    $32 - PATH_TARGET_BITS, %ecx
 *     shl    $PATH_SHIFT, %edx
 *     add    %TARGET, %edx
 *     mov    %edx, path
 *     REPLACE path_targets(,%rcx,8), with the result in %edx
 *     REPLACE LAST_TARGET, with the result in %eax
 *     and    %eax, %edx
 *     add    %edx, %eax                   these three unless the outcome is held
 *     shl    $3, %eax
 *     incq   CELLS(%rax)
 */
static void count_indirect_branch(Stretch *stretch, Register target)
{
    x86_with_memory(code, MOV32_R_M, RDX, x86_at(&predictor.path));
    x86_with_memory(code, LEA32_R_M, RCX, x86_offset(RDX, long_row_of(stretch)));
    x86_with_register(code, IMUL32_R_M_I32, RCX, RCX);
    x86_append(code, HASH_FACTOR, 4);
    shift(SHR32_M_I8, RCX, 32 - PATH_TARGET_BITS);
    shift(SHL32_M_I8, RDX, PATH_SHIFT);
    x86_with_register(code, ADD32_R_M, RDX, target);
    x86_with_memory(code, MOV32_M_R, RDX, x86_at(&predictor.path));
    replace_target(x86_element(predictor.path_targets, RCX), target, RDX);
    replace_target(x86_at(&predictor.targets[index_of(stretch)]), target, RAX);
    x86_with_register(code, AND32_R_M, RDX, RAX);
    if (holds_mispredictions()) {
        hold_indirect_outcome(stretch);
        return;
    }
    x86_with_register(code, ADD32_R_M, RAX, RDX);
    shift(SHL32_M_I8, RAX, 3);
    count(stretch, RAX);
}

void emit_count(Stretch stretch, Register target)
{
    if (stretch_is_empty(&stretch))
        return;
    if (stretch.branch == BRANCH_NONE)
        count(&stretch, NO_REGISTER);
    else if (stretch.branch == BRANCH_INDIRECT)
        count_indirect_branch(&stretch, target);
    else
        count_conditional_branch(&stretch);
    emit_profile_count(&stretch);
    block_add_stretch(stretch);
}

void emit_guarded_count(Stretch stretch)
{
    count(&stretch, NO_REGISTER);
    emit_profile_count_briefly(&stretch);
    block_add_stretch(stretch);
}

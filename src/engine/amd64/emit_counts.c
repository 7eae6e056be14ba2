#include "engine/amd64/emit.h"

#include "engine/sim/predictor.h"

static Code *const code = &emitted.code;

static uint32_t index_of(const Stretch *stretch)
{
    return predictor_index(block.address + stretch->sum.offset);
}

/*
 *     incq  CELLS(%CELL)                  CELLS is filled in when the block is installed
 *
 * `cell` holds the offset of the cell to count in, or is NO_REGISTER for the first.
 */
static void count(Stretch *stretch, Register cell)
{
    x86_with_memory(code, INC64_M, NO_REGISTER, (Memory){cell, NO_REGISTER, INT32_MAX});
    stretch->cells_offset = (uint16_t)(code->size - sizeof(uint32_t));
}

/*
 *     movzbl ROW(%r13), %eax              the state, which is also the cell's offset
 *     incq   CELLS(%rax)
 *     movzbl NEXT_STATES(%rax), %ecx
 *     mov    %cl, ROW(%r13)
 *     add    %r13b, %r13b                 the oldest outcome falls out of the byte
 *     or     $2, %r13d                    only if it is taken
 *
 * It relies on %r13 being 0 above its low byte.
 */
static void count_conditional_branch(Stretch *stretch)
{
    bool is_taken = stretch->branch == BRANCH_TAKEN;
    Memory branch_state = x86_byte_of(predictor.states + predictor_row(index_of(stretch)), HISTORY);
    x86_with_memory(code, MOVZX8_R_M, RAX, branch_state);
    count(stretch, RAX);
    x86_with_memory(code, MOVZX8_R_M, RCX,
                    x86_byte_of(predictor.next_states[stretch->branch], RAX));
    x86_with_memory(code, MOV8_M_R, RCX, branch_state);
    x86_with_register(code, ADD8_R_M, HISTORY, HISTORY);
    if (is_taken) {
        x86_with_register(code, OR32_M_I8, NO_REGISTER, HISTORY);
        x86_append(code, 2, 1);
    }
}

/*
 *     xor   %eax, %eax
 *     cmp   LAST_TARGET, %TARGET
 *     setne %al
 *     mov   %TARGET, LAST_TARGET
 *     lea   (,%rax,8), %rax
 *     incq  CELLS(%rax)
 */
static void count_indirect_branch(Stretch *stretch, Register target)
{
    Memory last_target = x86_at(&predictor.targets[index_of(stretch)]);
    x86_with_register(code, XOR32_R_M, RAX, RAX);
    x86_with_memory(code, CMP64_R_M, target, last_target);
    x86_with_register(code, SETNE8_M, NO_REGISTER, RAX);
    x86_with_memory(code, MOV64_M_R, target, last_target);
    x86_with_memory(code, LEA64_R_M, RAX, x86_element(NULL, RAX));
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

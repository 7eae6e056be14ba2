#include "engine/emit.h"

static Code *const code = &emitted.code;

void emit_add_stretch(Stretch stretch)
{
    tl_assert(emitted.stretch_count < COUNT_OF(emitted.stretches));
    emitted.stretches[emitted.stretch_count++] = stretch;
}

/* `cell` holds the offset of the cell to count in, or is NO_REGISTER for the first. */
static void count(Stretch *stretch, Register cell)
{
    x86_with_memory(code, INC64_M, NO_REGISTER, (Memory){cell, NO_REGISTER, INT32_MAX});
    stretch->cells_offset = (uint16_t)(code->size - sizeof(uint32_t));
}

static void count_conditional_branch(Stretch *stretch)
{
    bool is_taken = stretch->branch == BRANCH_TAKEN;
    Memory branch_state = x86_byte_of(predictor_row(block.address + stretch->sum.offset), HISTORY);
    x86_with_memory(code, MOVZX8_R_M, RAX, branch_state);
    count(stretch, RAX);
    x86_with_memory(code, MOVZX8_R_M, RCX, x86_byte_of(predictor.next_states[is_taken], RAX));
    x86_with_memory(code, MOV8_M_R, RCX, branch_state);
    x86_with_register(code, ADD8_R_M, HISTORY, HISTORY);
    if (is_taken) {
        x86_with_register(code, OR32_M_I8, NO_REGISTER, HISTORY);
        x86_append(code, 2, 1);
    }
}

static void count_indirect_branch(Stretch *stretch, Register target)
{
    Memory last_target = x86_at(predictor_target(block.address + stretch->sum.offset));
    x86_with_register(code, XOR32_R_M, RAX, RAX);
    x86_with_memory(code, CMP64_R_M, target, last_target);
    x86_with_register(code, SETNE8_M, NO_REGISTER, RAX);
    x86_with_memory(code, MOV64_M_R, target, last_target);
    x86_with_memory(code, LEA64_R_M, RAX, x86_element(NULL, RAX));
    count(stretch, RAX);
}

void emit_count(Stretch stretch, Register target)
{
    if (!stretch.sum.fetches && !stretch.sum.reads && !stretch.sum.writes && !stretch.branch)
        return;
    if (stretch.branch == BRANCH_NONE)
        count(&stretch, NO_REGISTER);
    else if (stretch.branch == BRANCH_INDIRECT)
        count_indirect_branch(&stretch, target);
    else
        count_conditional_branch(&stretch);
    emit_profile_count(&stretch);
    emit_add_stretch(stretch);
}

void emit_guarded_count(Stretch stretch)
{
    count(&stretch, NO_REGISTER);
    emit_profile_count_briefly(&stretch);
    emit_add_stretch(stretch);
}

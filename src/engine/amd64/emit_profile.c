#include "engine/amd64/emit.h"
#include "engine/amd64/held_costs.h"
#include "engine/amd64/trampolines.h"
#include "engine/profile/call_stack.h"
#include "engine/profile/function_tallies.h"
#include "engine/profile/profile.h"
#include "engine/profile/stretch_runs.h"

_Static_assert(GUEST_SP == 48 && TAG_INVERSE == 864282183 && HINT_FACTOR == 0x61c88647 &&
                   HINT_SPREAD_BITS == 10 && TAG_SCALE / HINTS_PER_CONTEXT == 1 << 3 &&
                   offsetof(FunctionTally, size) == 8 && offsetof(FunctionTally, tag) == 12 &&
                   offsetof(FunctionTally, tally) == 16 && offsetof(Tally, call_tag) == 36 &&
                   offsetof(FunctionTally, caller_tag) == 56 &&
                   offsetof(Tally, packed_branches) == 16 &&
                   offsetof(CallFrame, stack_pointer) == 8 && offsetof(CallFrame, tag) == 16 &&
                   sizeof(CallFrame) == 32 && CALL_FRAME_LIMIT == 4096 && PACKED_CALL_BITS == 28,
               "call_trampolines.S has these numbers");

static Code *const code = &emitted.code;

/* Translated code calls these, with RAX and RCX. */

static void claim_slot(Addr unused UNUSED, uint32_t offset)
{
    stretch_runs_claim(offset);
}

static void count_run(Addr unused UNUSED, uint32_t stretch_tag)
{
    stretch_runs_slot(stretch_tag)->cells[CELL_PREDICTED]++;
}

static void use_function_tally(Addr function)
{
    function_tallies_use(function);
}

static void recover(Addr target)
{
    call_stack_recover(target, running_guest->guest_RSP);
}

static Memory in_slot(Register offset, size_t field)
{
    return x86_byte_of((const char *)stretch_slots + field, offset);
}

/* RCX points to its Tally. */
static Memory in_function_tally(size_t field)
{
    return x86_offset(RCX, field - offsetof(FunctionTally, tally));
}

/*
 *     mov   current_tag, %edx
 *     lea   TAG(%rdx), %ecx               TAG is filled in when the block is installed
 *     and   $SLOT_MASK, %ecx
 *     cmp   stretch_slots.tag(%rcx), %edx
 *     jne   claim_slot
 *
 * A transfer relies on the slot's offset staying in %rcx, and the context's tag in %rdx.
 */
static void find_slot(Stretch *stretch)
{
    x86_with_memory(code, MOV32_R_M, RDX, x86_at(&current_tag));
    x86_with_memory(code, LEA32_R_M, RCX, x86_offset(RDX, INT32_MAX));
    stretch->tag_offset = (uint16_t)(code->size - sizeof(uint32_t));
    x86_with_register(code, AND32_M_I32, NO_REGISTER, RCX);
    x86_append(code, SLOT_MASK, 4);
    x86_with_memory(code, CMP32_R_M, RDX, in_slot(RCX, offsetof(Slot, tag)));
    emit_call_if(IF_NOT_EQUAL, (Addr)claim_slot, NO_REGISTER, CALL_WITHIN_BLOCK);
    emit_resume();
}

/*
 *     mov   running_tally, %rax
 *     add   %r14, packed(%rax)
 *     add   %r14, held_costs_total
 *     xor   %r14d, %r14d
 *     mov   %r15, %rcx
 *     xor   %r15d, %r15d
 *     add   %rcx, held_costs_total + 8
 *     jc    held_costs_unpack_total
 *     add   %rcx, packed + 8(%rax)
 *     jc    held_costs_unpack
 */
static void hand_over_costs(void)
{
    x86_with_memory(code, MOV64_R_M, RAX, x86_at(&running_tally));
    x86_with_memory(code, ADD64_M_R, FIRST_COSTS,
                    x86_offset(RAX, offsetof(Tally, packed.words[0])));
    x86_with_memory(code, ADD64_M_R, FIRST_COSTS, x86_at(&held_costs_total.packed.words[0]));
    x86_with_register(code, XOR32_R_M, FIRST_COSTS, FIRST_COSTS);
    x86_with_register(code, MOV64_M_R, SECOND_COSTS, RCX);
    x86_with_register(code, XOR32_R_M, SECOND_COSTS, SECOND_COSTS);
    x86_with_memory(code, ADD64_M_R, RCX, x86_at(&held_costs_total.packed.words[1]));
    emit_call_if(IF_BELOW, (Addr)held_costs_unpack_total, NO_REGISTER, CALL_WITHIN_BLOCK);
    emit_resume();
    x86_with_memory(code, ADD64_M_R, RCX, x86_offset(RAX, offsetof(Tally, packed.words[1])));
    emit_call_if(IF_BELOW, (Addr)held_costs_unpack, NO_REGISTER, CALL_WITHIN_BLOCK);
    emit_resume();
}

/*
 *     add   %REGISTER, SUM
 *     xor   %REGISTER, %REGISTER
 */
static void hand_over_mispredictions(Register reg, const uint64_t *sum)
{
    x86_with_memory(code, ADD64_M_R, reg, x86_at(sum));
    x86_with_register(code, XOR32_R_M, reg, reg);
}

void emit_hand_over(void)
{
    if (trampolines_hold_costs) {
        hand_over_costs();
        return;
    }
    hand_over_mispredictions(FIRST_COSTS, &held_mispredictions.conditional);
    hand_over_mispredictions(SECOND_COSTS, &held_mispredictions.by_both);
}

/*
 *     mov   packed_cells(%rax), %rax      these four for an indirect branch
 *     mov   running_tally, %rcx
 *     add   %rax, packed_branches(%rcx)
 *     add   %rax, held_costs_total.packed_branches
 *     mov   $PACKED_STRETCH, %edx         filled in when the block is installed
 *     add   first_words(%rdx,%rax), %r14  with no conditional branch, (%rdx)
 *     add   second_word(%rdx), %r15
 *     jc    held_costs_unpack
 */
static void count_in_tally(Stretch *stretch)
{
    Memory first_word = x86_offset(RDX, offsetof(PackedStretch, first_words));
    if (stretch->branch == BRANCH_INDIRECT) {
        x86_with_memory(code, MOV64_R_M, RAX, x86_byte_of(packed_cells, RAX));
        x86_with_memory(code, MOV64_R_M, RCX, x86_at(&running_tally));
        x86_with_memory(code, ADD64_M_R, RAX, x86_offset(RCX, offsetof(Tally, packed_branches)));
        x86_with_memory(code, ADD64_M_R, RAX, x86_at(&held_costs_total.packed_branches));
    } else if (stretch->branch != BRANCH_NONE) {
        first_word.index = RAX;
    }
    x86_load(code, RDX, INT32_MAX);
    stretch->cells_offset = (uint16_t)(code->size - sizeof(uint32_t));
    x86_with_memory(code, ADD64_R_M, FIRST_COSTS, first_word);
    x86_with_memory(code, ADD64_R_M, SECOND_COSTS,
                    x86_offset(RDX, offsetof(PackedStretch, second_word)));
    emit_call_if(IF_BELOW, (Addr)held_costs_unpack, NO_REGISTER, CALL_WITHIN_BLOCK);
    emit_resume();
    if (emitted.is_valgrinds)
        emit_hand_over();
}

/*
 *     FIND_SLOT
 *     incq  stretch_slots(%rcx,%rax)      with no branch, (%rcx)
 */
static void count_in_slot(Stretch *stretch)
{
    find_slot(stretch);
    Memory cell = in_slot(RCX, offsetof(Slot, cells));
    cell.index = stretch->branch != BRANCH_NONE ? RAX : NO_REGISTER;
    x86_with_memory(code, INC64_M, NO_REGISTER, cell);
}

bool emit_profile_tallies(const Stretch *stretch)
{
    return profile_kind == PROFILE_OF_SCRIPT || stretch->is_tallied;
}

void emit_profile_count(Stretch *stretch)
{
    if (emit_profile_tallies(stretch))
        count_in_tally(stretch);
    else if (profile_kind == PROFILE_OF_CODE)
        count_in_slot(stretch);
}

/*
 *     mov   $TAG, %ecx
 *     CALL count_run
 */
void emit_profile_count_briefly(Stretch *stretch)
{
    if (profile_kind != PROFILE_OF_CODE) {
        emit_profile_count(stretch);
        return;
    }
    x86_load(code, RCX, 0);
    stretch->tag_offset = (uint16_t)(code->size - sizeof(uint32_t));
    emit_call((Addr)count_run, NO_REGISTER, CALL_WITHIN_BLOCK);
}

/*
 *     mov   stretch_slots.next_tag(%rcx), %eax
 *     mov   %eax, current_tag
 */
static void go_to_next_context(void)
{
    x86_with_memory(code, MOV32_R_M, RAX, in_slot(RCX, offsetof(Slot, next_tag)));
    x86_with_memory(code, MOV32_M_R, RAX, x86_at(&current_tag));
}

/*
 * As function_tallies_use.
 *
 *     mov   running_tally, %rcx
 *     mov   current_tag, %edx
 *     xor   tag(%rcx), %edx
 *     mov   function(%rcx), %rcx
 *     mov   $FUNCTION, %rax
 *     xor   %rax, %rcx
 *     or    %rdx, %rcx
 *     jne   use_function_tally
 */
static void check_tally(void)
{
    x86_with_memory(code, MOV64_R_M, RCX, x86_at(&running_tally));
    x86_with_memory(code, MOV32_R_M, RDX, x86_at(&current_tag));
    x86_with_memory(code, XOR32_R_M, RDX, in_function_tally(offsetof(FunctionTally, tag)));
    x86_with_memory(code, MOV64_R_M, RCX, in_function_tally(offsetof(FunctionTally, function)));
    x86_load(code, RAX, block.function.start);
    x86_with_register(code, XOR32_R_M | WIDE, RCX, RAX);
    x86_with_register(code, OR64_M_R, RDX, RCX);
    emit_call_if(IF_NOT_EQUAL, (Addr)use_function_tally, NO_REGISTER, CALL_AT_EXIT);
    emit_resume();
}

static void call_trampoline(Trampoline *trampoline)
{
    x86_with_memory(code, CALL_M, NO_REGISTER, x86_at(trampoline));
}

static bool has_tallied_stretch(void)
{
    for (size_t i = 0; i < plan.exit_count; i++)
        if (plan.exits[i].stretch.is_tallied)
            return true;
    return false;
}

/*
 *     mov   $FUNCTION, %rax               for the entry of a function that is tallied
 *     call  *trampoline_enter_tally
 */
void emit_profile_start(void)
{
    if (block.starts_function) {
        Stretch entry = block_describe_entry();
        if (entry.is_tallied) {
            x86_load(code, RAX, block.address);
            call_trampoline(&trampoline_enter_tally);
        } else {
            count_in_slot(&entry);
            go_to_next_context();
            block_add_stretch(entry);
        }
    } else if (has_tallied_stretch()) {
        check_tally();
        /* Code that stands in for other code is not of the function that jumps to it. */
        if (block.entry == block.address)
            emitted.after_lookup = emitted.after_first_fetch = (uint8_t)code->size;
    }
}

/*
 * A return has a constant target if its own block has pushed that. An indirect jump has only:
 *
 *     mov   $INSTRUCTION, %rax
 *     mov   %rax, last_indirect_jump
 */
static void follow_transfer(const PlannedExit *exit, Register target)
{
    Transfer transfer = exit->stretch.transfer;
    Addr last = block.address + exit->stretch.sum.offset;
    if (target == NO_REGISTER && transfer == TRANSFER_RETURN)
        x86_load(code, target = RDX, exit->target);
    if ((transfer == TRANSFER_CALL || transfer == TRANSFER_JUMP) && !exit->stretch.is_tallied)
        go_to_next_context();
    if (transfer == TRANSFER_CALL) {
        x86_load(code, RAX, last + exit->stretch.length);
        call_trampoline(exit->stretch.is_tallied ? &trampoline_call_from_tally
                                                 : &trampoline_push_frame);
    }
    if (transfer == TRANSFER_RETURN) {
        x86_move(code, RDX, target);
        call_trampoline(&trampoline_pop_frame);
    }
    if (transfer == TRANSFER_INDIRECT_JUMP || transfer == TRANSFER_UNWIND) {
        x86_load(code, RAX, last);
        x86_with_memory(code, MOV64_M_R, RAX, x86_at(&last_indirect_jump));
    }
    if (transfer == TRANSFER_UNWIND)
        emit_call((Addr)recover, target, CALL_AT_EXIT);
}

void emit_profile_exit(const PlannedExit *exit, Register target)
{
    if (profile_kind == PROFILE_OF_CODE)
        follow_transfer(exit, target);
    emit_resume();
    emit_stack_checks(&exit->stack_checks, exit->target, target);
}

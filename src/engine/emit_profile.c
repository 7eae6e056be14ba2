#include "engine/call_stack.h"
#include "engine/emit.h"
#include "engine/php/layout.h"
#include "engine/php/tallies.h"
#include "engine/profile.h"
#include "engine/stretch_runs.h"
#include "engine/trampolines.h"

/* A jump to a call of a function, after which the block goes on at `resume`. */
typedef struct {
    size_t jump, resume;
    Addr function;
    Register argument; /* or NO_REGISTER */
} Detour;

static Code *const code = &emitted.code;

static Detour detours[BLOCK_STRETCH_LIMIT];
static size_t detour_count, resumed_count;

static void call(Addr function, Register argument)
{
    if (argument != NO_REGISTER)
        x86_with_register(code, MOV64_M_R, argument, RAX);
    bool is_within_block =
        function == (Addr)stretch_runs_claim || function == (Addr)stretch_runs_count;
    x86_load(code, R11, function);
    x86_with_memory(code, CALL_M, NO_REGISTER,
                    x86_at(is_within_block ? &trampoline_helper : &trampoline_helper_at_exit));
}

static void call_if(Condition condition, Addr function, Register argument)
{
    tl_assert(detour_count < COUNT_OF(detours));
    detours[detour_count++] = (Detour){x86_jump(code, condition), 0, function, argument};
}

static void resume_here(void)
{
    while (resumed_count < detour_count)
        detours[resumed_count++].resume = code->size;
}

static Memory in_slot(Register offset, size_t field)
{
    return x86_byte_of((const char *)stretch_slots + field, offset);
}

/* Leaves the slot's offset in RCX, and the context's tag in RDX. */
static void count_in_slot(Stretch *stretch)
{
    x86_with_memory(code, MOV32_R_M, RDX, x86_at(&current_tag));
    x86_with_memory(code, LEA32_R_M, RCX, x86_offset(RDX, INT32_MAX));
    stretch->tag_offset = (uint16_t)(code->size - sizeof(uint32_t));
    x86_with_register(code, AND32_M_I32, NO_REGISTER, RCX);
    x86_append(code, SLOT_MASK, 4);
    x86_with_memory(code, CMP32_R_M, RDX, in_slot(RCX, offsetof(Slot, tag)));
    call_if(IF_NOT_EQUAL, (Addr)stretch_runs_claim, NO_REGISTER);
    resume_here();
    if (stretch->branch == BRANCH_INDIRECT) {
        x86_with_register(code, ADD32_R_M, RAX, RAX);
    } else if (stretch->branch != BRANCH_NONE) {
        x86_with_register(code, AND32_M_I8, NO_REGISTER, RAX);
        x86_append(code, offsetof(Slot, other_counts), 1);
    }
    if (stretch->branch != BRANCH_NONE)
        x86_with_register(code, ADD32_R_M, RAX, RCX);
    x86_with_memory(code, INC64_M, NO_REGISTER,
                    in_slot(stretch->branch != BRANCH_NONE ? RAX : RCX, 0));
}

static void add_to_tally(EngineEvent event, uint16_t amount)
{
    if (amount == 0)
        return;
    x86_with_memory(
        code, amount <= INT8_MAX ? ADD64_M_I8 : ADD64_M_I32, NO_REGISTER,
        x86_offset(RDX, offsetof(PhpTally, accesses) + event / EVENT_DR * sizeof(uint64_t)));
    x86_append(code, amount, amount <= INT8_MAX ? 1 : 4);
}

static void count_in_tally(const Stretch *stretch)
{
    x86_with_memory(code, MOV64_R_M, RDX, x86_at(&php_tally));
    add_to_tally(EVENT_IR, stretch->sum.fetches);
    add_to_tally(EVENT_DR, stretch->sum.reads);
    add_to_tally(EVENT_DW, stretch->sum.writes);
    if (stretch->branch == BRANCH_NONE)
        return;
    x86_with_register(code, ADD64_R_M, RDX, RAX);
    x86_with_memory(code, INC64_M, NO_REGISTER,
                    x86_offset(RDX, offsetof(PhpTally, branches) +
                                        (stretch->branch - BRANCH_NOT_TAKEN) * sizeof(Cells)));
}

void emit_profile_count(Stretch *stretch)
{
    if (profile_kind == PROFILE_OF_CODE)
        count_in_slot(stretch);
    else if (profile_kind == PROFILE_OF_PHP)
        count_in_tally(stretch);
}

void emit_profile_count_briefly(Stretch *stretch)
{
    if (profile_kind != PROFILE_OF_CODE) {
        emit_profile_count(stretch);
        return;
    }
    x86_load(code, RCX, 0);
    stretch->tag_offset = (uint16_t)(code->size - sizeof(uint32_t));
    call((Addr)stretch_runs_count, NO_REGISTER);
}

static void go_to_next_context(void)
{
    x86_with_memory(code, MOV32_R_M, RAX, in_slot(RCX, offsetof(Slot, next_tag)));
    x86_with_memory(code, MOV32_M_R, RAX, x86_at(&current_tag));
}

void emit_profile_start(void)
{
    detour_count = resumed_count = 0;
    if (!block.starts_function)
        return;
    Stretch entry = {.transfer = TRANSFER_ENTRY};
    count_in_slot(&entry);
    go_to_next_context();
    emit_add_stretch(entry);
}

static void push_frame(Addr return_address)
{
    x86_with_memory(code, MOV64_R_M, RCX, x86_at(&call_top));
    x86_with_memory(code, LEA64_R_M, RCX, x86_offset(RCX, sizeof(CallFrame)));
    x86_with_memory(code, MOV64_M_R, RCX, x86_at(&call_top));
    x86_with_memory(code, MOV64_M_R, RDX, x86_offset(RCX, offsetof(CallFrame, tag)));
    x86_with_memory(code, MOV64_R_M, RAX, x86_in_guest(GUEST_OFFSET(guest_RSP)));
    x86_with_memory(code, MOV64_M_R, RAX, x86_offset(RCX, offsetof(CallFrame, stack_pointer)));
    x86_load(code, RAX, return_address);
    x86_with_memory(code, MOV64_M_R, RAX, x86_offset(RCX, offsetof(CallFrame, return_address)));
    x86_with_register(code, CMP64_M_I32, NO_REGISTER, RCX);
    x86_append(code, (Addr)&call_frames[CALL_FRAME_LIMIT - 1], 4);
    call_if(IF_EQUAL, (Addr)call_stack_spill, NO_REGISTER);
}

static void pop_frame(Register target)
{
    x86_with_memory(code, MOV64_R_M, RCX, x86_at(&call_top));
    x86_with_memory(code, CMP64_R_M, target, x86_offset(RCX, offsetof(CallFrame, return_address)));
    call_if(IF_NOT_EQUAL, (Addr)call_stack_recover, target);
    x86_with_memory(code, MOV32_R_M, RAX, x86_offset(RCX, offsetof(CallFrame, tag)));
    x86_with_memory(code, MOV32_M_R, RAX, x86_at(&current_tag));
    x86_with_memory(code, LEA64_R_M, RCX, x86_offset(RCX, -sizeof(CallFrame)));
    x86_with_memory(code, MOV64_M_R, RCX, x86_at(&call_top));
}

/* A return has a constant target if its own block has pushed that. */
static void follow_transfer(const Exit *exit, Register target)
{
    Transfer transfer = exit->stretch.transfer;
    if (target == NO_REGISTER && transfer == TRANSFER_RETURN)
        x86_load(code, target = RDX, exit->target);
    if (transfer == TRANSFER_CALL || transfer == TRANSFER_JUMP)
        go_to_next_context();
    if (transfer == TRANSFER_CALL)
        push_frame(exit->next_instruction);
    if (transfer == TRANSFER_RETURN)
        pop_frame(target);
    if (transfer == TRANSFER_INDIRECT_JUMP || transfer == TRANSFER_UNWIND) {
        x86_load(code, RAX, block.address + exit->stretch.sum.offset);
        x86_with_memory(code, MOV64_M_R, RAX, x86_at(&last_indirect_jump));
    }
    if (transfer == TRANSFER_UNWIND)
        call((Addr)call_stack_recover, target);
}

static void check_php_frame(const Addr *expected, Addr function)
{
    x86_load(code, RAX, php_layout.frame_pointer);
    x86_with_memory(code, MOV64_R_M, RAX, x86_offset(RAX, 0));
    x86_with_memory(code, CMP64_R_M, RAX, x86_at(expected));
    call_if(IF_NOT_EQUAL, function, RBP);
}

static void check_php_opcode(void)
{
    check_php_frame(&php_position.frame, (Addr)php_follow_opcode);
    x86_with_memory(code, MOV64_R_M, RCX, x86_in_guest(GUEST_OFFSET(guest_R15)));
    x86_with_memory(code, MOV32_R_M, RAX, x86_offset(RCX, offsetof(PhpOpcode, line)));
    x86_with_memory(code, CMP32_R_M, RAX, x86_at(&php_position.line));
    call_if(IF_NOT_EQUAL, (Addr)php_follow_opcode, RBP);
    if (!php_layout.frameless_functions)
        return;
    x86_with_memory(code, MOVZX8_R_M, RAX, x86_offset(RCX, offsetof(PhpOpcode, code)));
    x86_with_register(code, SUB8_M_I8, NO_REGISTER, RAX);
    x86_append(code, PHP_FIRST_FRAMELESS_CALL, 1);
    x86_with_register(code, CMP8_M_I8, NO_REGISTER, RAX);
    x86_append(code, PHP_FRAMELESS_CALL_COUNT, 1);
    call_if(IF_BELOW, (Addr)php_follow_opcode, RBP);
}

static void follow_php(const Exit *exit)
{
    if (exit->php_check == PHP_CHECK_RETURN)
        call((Addr)php_follow_return, NO_REGISTER);
    else if (exit->php_check == PHP_CHECK_CALL)
        check_php_frame(&php_position.frame, (Addr)php_follow_frame);
    else if (exit->php_check == PHP_CHECK_OPCODE)
        check_php_opcode();
    else if (exit->php_check == PHP_CHECK_COMPILED)
        check_php_frame(&php_position.frame_without_line, (Addr)php_follow_compiled);
    else if (exit->php_check == PHP_CHECK_COMPILED_FRAME)
        call((Addr)php_follow_compiled, NO_REGISTER);
    resume_here();
    if (exit->stretch.transfer != TRANSFER_RETURN)
        return;
    x86_with_memory(code, MOV64_R_M, RAX, x86_in_guest(GUEST_OFFSET(guest_RSP)));
    x86_with_memory(code, CMP64_R_M, RAX, x86_at(&php_position.task_stack_pointer));
    call_if(IF_ABOVE, (Addr)php_follow_end_task, NO_REGISTER);
}

void emit_profile_exit(const Exit *exit, Register target)
{
    if (profile_kind == PROFILE_OF_CODE)
        follow_transfer(exit, target);
    else if (profile_kind == PROFILE_OF_PHP)
        follow_php(exit);
    resume_here();
}

void emit_profile_slow_paths(void)
{
    for (const Detour *detour = detours; detour < detours + detour_count; detour++) {
        x86_aim_jump(code, detour->jump, code->size);
        call(detour->function, detour->argument);
        x86_aim_jump(code, x86_jump(code, ALWAYS), detour->resume);
    }
}

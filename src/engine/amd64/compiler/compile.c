#include "engine/amd64/compiler/compile.h"

#include "engine/amd64/compiler/instructions.h"
#include "engine/amd64/compiler/lower.h"
#include "engine/amd64/compiler/registers.h"
#include "engine/amd64/emit.h"

#include <libvex_trc_values.h>

static Code *const code = &emitted.code;

static size_t exits_done;
static Addr last_byte; /* of the block's code */

/* Valgrind's number for why the block leaves to it, or 0 if it may go on. */
static uint32_t find_reason(IRJumpKind kind)
{
    switch (kind) {
    case Ijk_Boring:
    case Ijk_Call:
    case Ijk_Ret:
        return 0;
    case Ijk_Sys_syscall:
        return VEX_TRC_JMP_SYS_SYSCALL;
    case Ijk_InvalICache:
        return VEX_TRC_JMP_INVALICACHE;
    case Ijk_SigSEGV:
        return VEX_TRC_JMP_SIGSEGV;
    default:
        nodes_fail();
        return 0;
    }
}

static void write_flags(const Node *exit)
{
    for (size_t i = 0; i < FLAGS_WORDS; i++) {
        Value value = exit->inputs[EXIT_FLAGS + i];
        Memory place = x86_in_guest(FLAGS_OFFSET + (int)(i * sizeof(Addr)));
        if (value == NO_VALUE || instructions_try_to_write_constant(value, place, sizeof(Addr)))
            continue;
        Operand source = registers_find(value);
        if (value_is_constant(value) || source.reg == NO_REGISTER)
            registers_copy_to(source.reg = RAX, value);
        if (exit->flags_sizes[i] < sizeof(Addr)) {
            x86_with_operand(code, x86_zero_extension(exit->flags_sizes[i]), RAX, source);
            source.reg = RAX;
        }
        x86_write(code, source.reg, place, sizeof(Addr));
    }
}

/* No register is given or taken here, since the block may go on without this code. */
static void leave(const Node *exit, const PlannedExit *planned, Register target)
{
    uint32_t reason = find_reason((IRJumpKind)exit->constant);
    emit_count(planned->stretch, target);
    emit_profile_exit(planned, target);
    emit_flags_start();
    write_flags(exit);
    if (reason != 0) {
        registers_copy_to(RAX, exit->inputs[EXIT_TARGET]);
        x86_write(code, RAX, x86_in_guest(GUEST_PC), sizeof(Addr));
        x86_load(code, RBP, reason);
        emit_assisted_jump();
    } else if (target != NO_REGISTER) {
        emit_indirect_jump(target);
    } else {
        emit_direct_jump(planned, planned->target > last_byte);
    }
}

/* As in generate.c. Valgrind's compiler never links a return. */
static void compile_exit(const Node *exit)
{
    const PlannedExit *planned = &plan.exits[exits_done++];
    if (exit->condition == ALWAYS) {
        bool is_direct = planned->target != 0 && exit->constant != Ijk_Ret;
        leave(exit, planned, is_direct ? NO_REGISTER : registers_use(exit->inputs[EXIT_TARGET]));
        return;
    }
    emit_side_exit_start(x86_opposite(instructions_compare(exit)));
    leave(exit, planned, NO_REGISTER);
    emit_side_exit_end();
    emit_count(stretch_staying(planned->stretch), NO_REGISTER);
}

static Addr find_last_byte(const IRSB *in)
{
    Addr last = 0;
    for (Int i = 0; i < in->stmts_used; i++)
        if (in->stmts[i]->tag == Ist_IMark)
            last = MAX(last, in->stmts[i]->Ist.IMark.addr + in->stmts[i]->Ist.IMark.len - 1);
    return last;
}

bool compile_block(const IRSB *in)
{
    if (!lower_block(in))
        return false;
    nodes_find_last_uses();
    registers_start();
    exits_done = 0;
    last_byte = find_last_byte(in);
    for (Value value = NO_VALUE + 1; value < nodes.count; value++) {
        const Node *node = &nodes.at[value];
        if (node->last_use == NO_VALUE && !node_has_effect(node))
            continue;
        registers_start_node(value);
        if (node->kind == NODE_CHECK)
            emit_check(node->constant, registers_use(node->inputs[0]));
        else if (node->kind == NODE_EXIT)
            compile_exit(node);
        else
            instructions_emit(value);
    }
    return !nodes.has_failed;
}

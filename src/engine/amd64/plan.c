#include "engine/amd64/plan.h"

#include "engine/core/options.h"
#include "engine/translate/instrument.h"

Plan plan;

static struct {
    Check *open_check;    /* that the next access may join, or NULL */
    IRExpr *unsaved_rip;  /* or NULL */
    Addr flags_operation; /* that this instruction has set, or 0 */
    bool has_begun;
    bool may_have_read_flags;
} state;

/* A linked jump does not set the instruction pointer. */
void plan_start_block(IRSB *out UNUSED)
{
    plan.access_count = plan.check_count = plan.exit_count = 0;
    state.open_check = NULL;
    state.unsaved_rip = mkIRExpr_HWord(block.entry);
    state.flags_operation = 0;
    state.has_begun = state.may_have_read_flags = plan.ignores_flags = false;
}

/* A signal handler sees this after a fault. Only then, and in a helper, does it matter. */
static void save_rip(IRSB *out)
{
    if (state.unsaved_rip)
        addStmtToIRSB(out, IRStmt_Put(GUEST_PC, state.unsaved_rip));
    state.unsaved_rip = NULL;
}

static Check *add_check(IRSB *out, IRTemp base, CheckedAccess access)
{
    size_t index = block_next_index(&plan.check_count);
    plan.checks[index] =
        (Check){.cache = access.kind == ACCESS_FETCH ? &instruction_cache : &data_cache,
                .base = base,
                .low = access.offset,
                .high = access.offset + access.size - 1,
                .first = plan.access_count,
                .count = 1};
    plan.accesses[block_next_index(&plan.access_count)] = access;
    addStmtToIRSB(out, IRStmt_Put(CHECK_OFFSET + 8 * (Int)index,
                                  base == IRTemp_INVALID ? mkIRExpr_HWord(0) : IRExpr_RdTmp(base)));
    state.open_check = NULL;
    return &plan.checks[index];
}

/* The order of uses within a Check is lost, which is harmless while its lines are in two sets. */
static bool join_check(Check *check, IRTemp base, CheckedAccess access)
{
    if (!check || check->base != base || options.data.sets == 1)
        return false;
    Addr high = access.offset + access.size - 1;
    Addr low = (int64_t)(access.offset - check->low) < 0 ? access.offset : check->low;
    high = (int64_t)(high - check->high) > 0 ? high : check->high;
    if ((high - low) >> options.data.line_bits != 0)
        return false;
    check->low = low;
    check->high = high;
    check->count++;
    plan.accesses[block_next_index(&plan.access_count)] = access;
    return true;
}

void plan_add_access(IRSB *out, const Access *access)
{
    IRTemp base = access->sum.base;
    CheckedAccess checked = {access->sum.offset, access->instruction, access->size, access->kind,
                             access->wait};
    if (access->kind == ACCESS_FETCH) {
        Check *check = add_check(out, base, checked);
        if (access->known_size > 0)
            check->low = check->high;
        return;
    }
    save_rip(out);
    if (access->guard) {
        IRTemp guard = newIRTemp(out->tyenv, Ity_I8);
        addStmtToIRSB(out, IRStmt_WrTmp(guard, IRExpr_Unop(Iop_1Uto8, access->guard)));
        addStmtToIRSB(out, IRStmt_Put(GUARD_OFFSET, IRExpr_RdTmp(guard)));
        Check *check = add_check(out, base, checked);
        check->is_guarded = true;
        check->stretch = access->stretch;
        check->count = access->size > 0;
    } else if (!join_check(state.open_check, base, checked)) {
        state.open_check = add_check(out, base, checked);
    }
}

void plan_add_exit(IRSB *out, const Exit *exit, IRStmt *side_exit)
{
    Addr target = exit->target->tag == Iex_Const ? exit->target->Iex.Const.con->Ico.U64 : 0;
    plan.exits[block_next_index(&plan.exit_count)] =
        (PlannedExit){exit->stretch, target, exit->stays_in_line, exit->stack_checks};
    state.open_check = NULL;
    if (side_exit)
        addStmtToIRSB(out, side_exit);
}

void plan_add_hook(IRSB *out, IRDirty *call)
{
    addStmtToIRSB(out, IRStmt_Dirty(call));
}

/*
 * Valgrind keeps the flags as an operation and three operands, and stores 0 in those that the
 * operation does not have. These are its numbers for the commonest, in four sizes each.
 */
static bool is_unused_operand(const IRStmt *put)
{
    enum { ADD = 1, ADD_WITH_CARRY = 9, LOGIC = 17, INCREMENT = 21 };
    const IRExpr *value = put->Ist.Put.data;
    int offset = put->Ist.Put.offset;
    if (offset == FLAGS_OFFSET)
        state.flags_operation = value->tag == Iex_Const ? value->Iex.Const.con->Ico.U64 : 0;
    bool is_logic = state.flags_operation >= LOGIC && state.flags_operation < INCREMENT;
    bool is_sum = state.flags_operation >= ADD && state.flags_operation < ADD_WITH_CARRY;
    return (offset == GUEST_OFFSET(guest_CC_DEP2) && is_logic) ||
           (offset == GUEST_OFFSET(guest_CC_NDEP) && (is_logic || is_sum));
}

static void follow_flags(const IRStmt *statement)
{
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
    bool reads = value && value->tag == Iex_Get && value->Iex.Get.offset >= FLAGS_OFFSET &&
                 value->Iex.Get.offset < FLAGS_END;
    bool sets = statement->tag == Ist_Put && statement->Ist.Put.offset == FLAGS_OFFSET;
    state.may_have_read_flags |= reads || statement->tag == Ist_Dirty;
    plan.ignores_flags =
        (plan.ignores_flags || (sets && plan.exit_count == 0)) && !state.may_have_read_flags;
}

/* Other than by an access that is checked. */
static bool needs_rip(const IRStmt *statement)
{
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
    if (!value)
        return statement->tag == Ist_Dirty || statement->tag == Ist_Store;
    return (value->tag == Iex_Get && value->Iex.Get.offset == GUEST_PC) ||
           (value->tag == Iex_Binop && value->Iex.Binop.op >= Iop_DivU32 &&
            value->Iex.Binop.op <= Iop_ModS128);
}

void plan_add_statement(IRSB *out, IRStmt *statement)
{
    if (statement->tag == Ist_IMark) {
        state.has_begun = true;
        state.flags_operation = 0;
    }
    follow_flags(statement);
    if (!state.has_begun || !instrument_is_enabled() || needs_rip(statement))
        save_rip(out);
    if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_PC)
        state.unsaved_rip = statement->Ist.Put.data;
    else if (statement->tag != Ist_Put || !is_unused_operand(statement))
        addStmtToIRSB(out, statement);
}

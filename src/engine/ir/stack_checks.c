#include "engine/ir/stack_checks.h"

#include "engine/translate/expressions.h"

static IRExpr *read_variable(const Addr *variable)
{
    return ir_load(ir_word((Addr)variable), sizeof *variable);
}

static IRExpr *compile_test(const StackTest *test)
{
    IRExpr *value = test->pointer ? read_variable(test->pointer) : ir_get(test->guest_offset);
    if (test->size != 0)
        value = ir_load(ir_offset(value, test->offset), test->size);
    if (test->kind == TEST_IS_AMONG)
        return IRExpr_Binop(Iop_CmpLT64U, ir_offset(value, -test->first), ir_word(test->count));
    if (test->kind == TEST_IS_OUTSIDE)
        return IRExpr_Binop(Iop_CmpLE64U, read_variable(test->limit + 1),
                            IRExpr_Binop(Iop_Sub64, value, read_variable(test->limit)));
    return IRExpr_Binop(test->kind == TEST_DIFFERS ? Iop_CmpNE64 : Iop_CmpLT64U,
                        read_variable(test->limit), value);
}

/* `first` may be NULL, for no condition. */
static IRExpr *join(IROp operation, IRExpr *first, IRExpr *second)
{
    return first && second ? IRExpr_Binop(operation, first, second) : first ? first : second;
}

/*
 *     if (EXIT_GUARD && (TEST || TEST || TEST)) update()
 *
 * It relies on the block's registers being in the guest's state, as they are before any exit.
 */
static void add_check(IRSB *out, const StackCheck *check, IRExpr *exit_guard)
{
    IRExpr *guard = NULL;
    for (size_t i = 0; i < check->test_count; i++)
        guard = join(Iop_Or1, guard, compile_test(&check->tests[i]));
    addStmtToIRSB(out, IRStmt_Dirty(ir_call_if(join(Iop_And1, exit_guard, guard), check->update)));
}

void stack_checks_add(IRSB *out, const Exit *exit)
{
    if (exit->stack_checks.update_at) {
        IRDirty *call = ir_call_if(exit->guard, (void (*)(void))exit->stack_checks.update_at);
        Addr address = exit->stack_checks.address;
        call->args = mkIRExprVec_1(address != 0 ? ir_word(address) : exit->target);
        addStmtToIRSB(out, IRStmt_Dirty(call));
    }
    for (size_t i = 0; i < COUNT_OF(exit->stack_checks.checks); i++)
        if (exit->stack_checks.checks[i])
            add_check(out, exit->stack_checks.checks[i], exit->guard);
}

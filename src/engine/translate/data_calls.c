#include "engine/translate/data_calls.h"

#include "engine/core/options.h"
#include "engine/data/allocations.h"
#include "engine/profile/profile.h"
#include "engine/translate/backend.h"
#include "engine/translate/expressions.h"

static void start_allocation(Addr rule)
{
    backend->settle(false);
    allocations_start((SizeRule)rule);
}

static void end_allocation(void)
{
    backend->settle(false);
    allocations_end();
}

static IRDirty *call_with(void (*function)(Addr), IRExpr *argument)
{
    return unsafeIRDirty_0_N(0, "data", (void *)(Addr)function, mkIRExprVec_1(argument));
}

IRDirty *data_calls_at_start(void)
{
    bool is_needed =
        options.wants_data && block.allocator != NO_ALLOCATOR && block.size_rule != SIZE_IS_UNKNOWN;
    return is_needed ? call_with(start_allocation, ir_word(block.size_rule)) : NULL;
}

const StackCheck *data_calls_at_exit(Transfer transfer)
{
    static const StackCheck check = {
        end_allocation,
        1,
        {{.guest_offset = GUEST_SP, .kind = TEST_IS_ABOVE, .limit = &allocations_stack_limit}}};
    return options.wants_data && transfer == TRANSFER_RETURN ? &check : NULL;
}

/* The address from which a value was loaded, or NULL. */
static IRExpr *find_source(const IRSB *in, const IRExpr *value)
{
    for (Int i = 0; value->tag == Iex_RdTmp && i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.tmp == value->Iex.RdTmp.tmp &&
            statement->Ist.WrTmp.data->tag == Iex_Load)
            return statement->Ist.WrTmp.data->Iex.Load.addr;
    }
    return NULL;
}

IRDirty *data_calls_after(const IRSB *in, const Sum *sums, const IRStmt *statement)
{
    if (!options.wants_data || !profile_follower || !profile_follower->note_new_block ||
        statement->tag != Ist_Store ||
        typeOfIRExpr(in->tyenv, statement->Ist.Store.data) != Ity_I64)
        return NULL;
    IRExpr *address = statement->Ist.Store.addr;
    const IRExpr *value = statement->Ist.Store.data;
    if (value->tag == Iex_Const)
        return value->Iex.Const.con->Ico.U64 == 1
                   ? call_with(profile_follower->note_new_block, address)
                   : NULL;
    IRExpr *source = sum_of(sums, address).offset == sizeof(Addr) ? find_source(in, value) : NULL;
    if (!source)
        return NULL;
    IRDirty *call = call_with(profile_follower->note_new_block, source);
    IRExpr *pool = IRExpr_Binop(Iop_And64, source, ir_word(-(Addr)POOL_SIZE));
    call->guard = IRExpr_Binop(Iop_CmpEQ64, ir_offset(pool, sizeof(Addr)), address);
    return call;
}

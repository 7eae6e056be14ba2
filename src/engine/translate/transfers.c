#include "engine/translate/transfers.h"

#include "engine/core/guest.h"
#include "engine/profile/call_stack.h"

static bool reads_register(const IRStmt *statement, int guest_offset)
{
    return statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Get &&
           statement->Ist.WrTmp.data->Iex.Get.offset == guest_offset;
}

static bool writes_register(const IRStmt *statement, int guest_offset)
{
    return statement->tag == Ist_Put && statement->Ist.Put.offset == guest_offset;
}

/* To something other than its old value plus a constant. */
static bool sets_stack_pointer(const IRSB *in, const Sum *sums)
{
    IRTemp old = IRTemp_INVALID;
    for (Int i = 0; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (reads_register(statement, GUEST_SP))
            old = statement->Ist.WrTmp.tmp;
        else if (writes_register(statement, GUEST_SP) &&
                 sum_of(sums, statement->Ist.Put.data).base != old)
            return true;
    }
    return false;
}

/* On Arm, valgrind takes a plain jump for a call too. A real one sets the link register. */
static bool is_call(const IRSB *in)
{
    if (in->jumpkind != Ijk_Call || GUEST_LINK < 0)
        return in->jumpkind == Ijk_Call || in->jumpkind == Ijk_NoRedir;
    for (Int i = in->stmts_used; i-- > 0 && in->stmts[i]->tag != Ist_IMark;)
        if (writes_register(in->stmts[i], GUEST_LINK))
            return true;
    return false;
}

Transfer transfers_find(const IRSB *in, const Sum *sums, Addr start)
{
    if (is_call(in))
        return TRANSFER_CALL;
    if (in->jumpkind == Ijk_Ret)
        return TRANSFER_RETURN;
    if (in->jumpkind != Ijk_Boring && in->jumpkind != Ijk_Call)
        return TRANSFER_NONE;
    if (in->next->tag == Iex_Const) {
        int64_t distance = (int64_t)(sum_of(sums, in->next).offset - start);
        return distance == (int32_t)distance ? TRANSFER_JUMP : TRANSFER_NONE;
    }
    return sets_stack_pointer(in, sums) ? TRANSFER_UNWIND
           : call_stack_is_stub(start)  ? TRANSFER_NONE
                                        : TRANSFER_INDIRECT_JUMP;
}

bool transfers_go_through(const IRSB *in, const Sum *sums, int guest_offset)
{
    const IRExpr *loaded_from = NULL;
    Sum pointer = {IRTemp_INVALID, 0};
    for (Int i = 0; in->next->tag == Iex_RdTmp && i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (reads_register(statement, guest_offset))
            pointer = sums[statement->Ist.WrTmp.tmp];
        else if (writes_register(statement, guest_offset))
            pointer = sum_of(sums, statement->Ist.Put.data);
        else if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load &&
                 statement->Ist.WrTmp.tmp == in->next->Iex.RdTmp.tmp)
            loaded_from = statement->Ist.WrTmp.data->Iex.Load.addr;
    }
    return loaded_from && sum_of(sums, loaded_from).base == pointer.base &&
           sum_of(sums, loaded_from).offset == pointer.offset;
}

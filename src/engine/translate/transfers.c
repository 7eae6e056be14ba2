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

/* Where the block has read the address that it goes to, or NULL. */
static const IRExpr *find_source_of_target(const IRSB *in)
{
    for (Int i = 0; in->next->tag == Iex_RdTmp && i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.tmp == in->next->Iex.RdTmp.tmp &&
            statement->Ist.WrTmp.data->tag == Iex_Load)
            return statement->Ist.WrTmp.data->Iex.Load.addr;
    }
    return NULL;
}

/*
 * Whether it sets the stack pointer to something other than its old value plus a constant. Where a
 * return takes its address from a register, a jump that pops one counts too, as Go makes those.
 */
static bool unwinds(const IRSB *in, const Sum *sums)
{
    IRTemp old = IRTemp_INVALID;
    bool has_popped = false;
    for (Int i = 0; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (reads_register(statement, GUEST_SP))
            old = statement->Ist.WrTmp.tmp;
        if (!writes_register(statement, GUEST_SP))
            continue;
        Sum value = sum_of(sums, statement->Ist.Put.data);
        if (value.base != old)
            return true;
        has_popped = (int64_t)value.offset > 0;
    }
    const IRExpr *source = has_popped && GUEST_LINK >= 0 ? find_source_of_target(in) : NULL;
    return source && sum_of(sums, source).base == old;
}

/* On Arm, valgrind takes a plain jump for a call too. A real one sets the link register. */
bool transfers_is_call(const IRSB *in)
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
    if (transfers_is_call(in))
        return TRANSFER_CALL;
    if (in->jumpkind == Ijk_Ret)
        return TRANSFER_RETURN;
    if (in->jumpkind != Ijk_Boring && in->jumpkind != Ijk_Call)
        return TRANSFER_NONE;
    if (in->next->tag == Iex_Const) {
        int64_t distance = (int64_t)(sum_of(sums, in->next).offset - start);
        return distance == (int32_t)distance ? TRANSFER_JUMP : TRANSFER_NONE;
    }
    return unwinds(in, sums)           ? TRANSFER_UNWIND
           : call_stack_is_stub(start) ? TRANSFER_NONE
                                       : TRANSFER_INDIRECT_JUMP;
}

bool transfers_go_through(const IRSB *in, const Sum *sums, int guest_offset)
{
    const IRExpr *source = find_source_of_target(in);
    Sum pointer = {IRTemp_INVALID, 0};
    for (Int i = 0; source && i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (reads_register(statement, guest_offset))
            pointer = sums[statement->Ist.WrTmp.tmp];
        else if (writes_register(statement, guest_offset))
            pointer = sum_of(sums, statement->Ist.Put.data);
    }
    return source && sum_of(sums, source).base == pointer.base &&
           sum_of(sums, source).offset == pointer.offset;
}

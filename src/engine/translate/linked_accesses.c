#include "engine/translate/linked_accesses.h"

#include "engine/core/guest.h"
#include "engine/translate/expressions.h"

static IRExpr *widen(IRType type, IRExpr *value)
{
    IROp operation = type == Ity_I8 ? Iop_8Uto64 : type == Ity_I16 ? Iop_16Uto64 : Iop_32Uto64;
    return type == Ity_I64 ? value : IRExpr_Unop(operation, value);
}

static IRExpr *narrow(IRSB *out, IRType type, IRExpr *word)
{
    IROp operation = type == Ity_I8 ? Iop_64to8 : type == Ity_I16 ? Iop_64to16 : Iop_64to32;
    return ir_assign(out, type, type == Ity_I64 ? word : IRExpr_Unop(operation, word));
}

static void break_link(IRSB *out)
{
    addStmtToIRSB(out, IRStmt_Put(SHADOW_LINKED_ADDRESS, ir_word(0)));
}

/*
 *     RESULT = *ADDRESS; linked_address = ADDRESS; linked_value = RESULT
 */
static void add_load(IRSB *out, IRType type, IRTemp result, IRExpr *address)
{
    addStmtToIRSB(out, IRStmt_WrTmp(result, IRExpr_Load(Iend_LE, type, address)));
    addStmtToIRSB(out, IRStmt_Put(SHADOW_LINKED_ADDRESS, address));
    addStmtToIRSB(out, IRStmt_Put(SHADOW_LINKED_VALUE, widen(type, IRExpr_RdTmp(result))));
}

/*
 *     is_linked = linked_address == ADDRESS
 *     old = compare_and_swap(ADDRESS, linked_value, is_linked ? DATA : linked_value)
 *     RESULT = is_linked && old == linked_value
 */
static void add_store(IRSB *out, IRType type, IRTemp result, IRExpr *address, IRExpr *data)
{
    IRExpr *is_linked =
        ir_assign(out, Ity_I1, IRExpr_Binop(Iop_CmpEQ64, ir_get(SHADOW_LINKED_ADDRESS), address));
    IRExpr *value = ir_assign(out, Ity_I64, ir_get(SHADOW_LINKED_VALUE));
    IRExpr *expected = narrow(out, type, value);
    IRExpr *stored = narrow(out, type, IRExpr_ITE(is_linked, widen(type, data), value));
    IRTemp old = newIRTemp(out->tyenv, type);
    addStmtToIRSB(out, IRStmt_CAS(mkIRCAS(IRTemp_INVALID, old, Iend_LE, address, NULL, expected,
                                          NULL, stored)));
    IRExpr *is_unchanged = IRExpr_Binop(Iop_CmpEQ64, widen(type, IRExpr_RdTmp(old)), value);
    addStmtToIRSB(out, IRStmt_WrTmp(result, IRExpr_Binop(Iop_And1, is_linked, is_unchanged)));
    break_link(out);
}

/* One of a pair of registers is left to the processor. */
bool linked_accesses_replace(IRSB *out, const IRStmt *statement)
{
    if (statement->tag == Ist_MBE && statement->Ist.MBE.event == Imbe_CancelReservation)
        break_link(out);
    if (statement->tag != Ist_LLSC)
        return false;
    IRExpr *data = statement->Ist.LLSC.storedata;
    IRTemp result = statement->Ist.LLSC.result;
    IRType type = data ? typeOfIRExpr(out->tyenv, data) : typeOfIRTemp(out->tyenv, result);
    if (type == Ity_I128)
        return false;
    if (data)
        add_store(out, type, result, statement->Ist.LLSC.addr, data);
    else
        add_load(out, type, result, statement->Ist.LLSC.addr);
    return true;
}

void linked_accesses_break(ThreadId thread)
{
    guest_write(thread, SHADOW_LINKED_ADDRESS, 0);
}

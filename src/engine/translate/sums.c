#include "engine/translate/sums.h"

enum { OFFSET_LIMIT = 1 << 30 };

static Sum find_sum(const Sum *sums, IRTemp temporary, const IRExpr *value)
{
    if (value->tag == Iex_RdTmp)
        return sums[value->Iex.RdTmp.tmp];
    if (value->tag != Iex_Binop || value->Iex.Binop.arg2->tag != Iex_Const ||
        (value->Iex.Binop.op != Iop_Add64 && value->Iex.Binop.op != Iop_Sub64))
        return (Sum){temporary, 0};
    Sum sum = sum_of(sums, value->Iex.Binop.arg1);
    Addr term = value->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
    sum.offset += value->Iex.Binop.op == Iop_Add64 ? term : -term;
    return sum.offset + OFFSET_LIMIT < 2 * (Addr)OFFSET_LIMIT ? sum : (Sum){temporary, 0};
}

Sum *sums_find(const IRSB *in)
{
    Sum *sums = LibVEX_Alloc((size_t)in->tyenv->types_used * sizeof *sums);
    for (IRTemp temporary = 0; temporary < (IRTemp)in->tyenv->types_used; temporary++)
        sums[temporary] = (Sum){temporary, 0};
    for (Int i = 0; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_WrTmp)
            sums[statement->Ist.WrTmp.tmp] =
                find_sum(sums, statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data);
    }
    return sums;
}

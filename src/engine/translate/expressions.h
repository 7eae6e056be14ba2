/* Short ways to write valgrind's intermediate code. Its compiler takes nested expressions. */
#pragma once

#include "engine/core/core.h"

static inline IRExpr *ir_word(Addr value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static inline IRExpr *ir_get(int guest_offset)
{
    return IRExpr_Get(guest_offset, Ity_I64);
}

static inline IRExpr *ir_offset(IRExpr *base, int64_t offset)
{
    return offset != 0 ? IRExpr_Binop(Iop_Add64, base, ir_word((Addr)offset)) : base;
}

/* Of 1, 4 or 8 bytes, as a word. */
static inline IRExpr *ir_load(IRExpr *address, size_t size)
{
    if (size == sizeof(uint64_t))
        return IRExpr_Load(Iend_LE, Ity_I64, address);
    return size == sizeof(uint32_t)
               ? IRExpr_Unop(Iop_32Uto64, IRExpr_Load(Iend_LE, Ity_I32, address))
               : IRExpr_Unop(Iop_8Uto64, IRExpr_Load(Iend_LE, Ity_I8, address));
}

static inline IRExpr *ir_assign(IRSB *out, IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(out->tyenv, type);
    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

/* `guard` is NULL for a call that always happens. */
static inline IRDirty *ir_call_if(IRExpr *guard, void (*function)(void))
{
    IRDirty *call = unsafeIRDirty_0_N(0, "engine", (void *)(Addr)function, mkIRExprVec_0());
    if (guard)
        call->guard = guard;
    return call;
}

/* As typeOfIRExpr, but quick for a temporary, which most operands are. */
static inline IRType ir_type_of(const IRTypeEnv *types, const IRExpr *expression)
{
    return expression->tag == Iex_RdTmp ? types->types[expression->Iex.RdTmp.tmp]
                                        : typeOfIRExpr(types, expression);
}

#include "engine/translate/long_double.h"

#include "engine/core/channel.h"

#ifdef VGA_amd64

typedef union {
    ULong bits;
    double number;
} Operand;

static bool loses_bits(IROp operation, long double a, long double b)
{
    long double result = operation == Iop_AddF64   ? a + b
                         : operation == Iop_SubF64 ? a - b
                         : operation == Iop_MulF64 ? a * b
                                                   : a / b;
    volatile double shortened = (double)result;
    return __builtin_islessgreater((long double)shortened, result);
}

/* C++'s hash tables use long double for whole numbers, which loses nothing. */
static void check_result(ULong operation, ULong first, ULong second)
{
    static const uint16_t full_precision = 0x37f;
    static bool has_told;
    if (has_told)
        return;
    volatile Operand operands[] = {{first}, {second}};
    uint16_t valgrinds_precision = 0;
    __asm__ volatile("fnstcw %0; fldcw %1"
                     : "=m"(valgrinds_precision)
                     : "m"(full_precision)
                     : "memory");
    has_told = loses_bits((IROp)operation, (long double)operands[0].number,
                          (long double)operands[1].number);
    __asm__ volatile("fldcw %0" : : "m"(valgrinds_precision) : "memory");
    if (has_told)
        channel_send(ENGINE_LONG_DOUBLE, NULL, 0, NULL);
}

static IRExpr *bits_of(IRSB *out, IRExpr *number)
{
    IRTemp bits = newIRTemp(out->tyenv, Ity_I64);
    addStmtToIRSB(out, IRStmt_WrTmp(bits, IRExpr_Unop(Iop_ReinterpF64asI64, number)));
    return IRExpr_RdTmp(bits);
}

/* Only the x87's instructions give these operations. */
void long_double_instrument(IRSB *out, const IRExpr *value)
{
    const IRTriop *step = value->tag == Iex_Triop ? value->Iex.Triop.details : NULL;
    if (!step || (step->op != Iop_AddF64 && step->op != Iop_SubF64 && step->op != Iop_MulF64 &&
                  step->op != Iop_DivF64))
        return;
    IRExpr **arguments =
        mkIRExprVec_3(mkIRExpr_HWord(step->op), bits_of(out, step->arg2), bits_of(out, step->arg3));
    addStmtToIRSB(out, IRStmt_Dirty(unsafeIRDirty_0_N(0, "long_double", (void *)(Addr)check_result,
                                                      arguments)));
}

#else

/* Arm computes its long double with integers, which loses nothing. */
void long_double_instrument(IRSB *out UNUSED, const IRExpr *value UNUSED)
{
}

#endif

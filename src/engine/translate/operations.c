#include "engine/translate/operations.h"

#include "engine/sim/processor.h"

static bool is_between(IROp operation, IROp first, IROp last)
{
    return operation >= first && operation <= last;
}

static bool is_among(IROp operation, const IROp *list)
{
    while (*list != Iop_INVALID && *list != operation)
        list++;
    return *list == operation;
}

static bool is_division(IROp operation)
{
    static const IROp of_floats[] = {Iop_DivF64,    Iop_DivF32,   Iop_Div32Fx4,
                                     Iop_Div32F0x4, Iop_Div64Fx2, Iop_Div64F0x2,
                                     Iop_Div64Fx4,  Iop_Div32Fx8, Iop_INVALID};
    return is_between(operation, Iop_DivU32, Iop_ModS128) || is_among(operation, of_floats);
}

static bool is_root(IROp operation)
{
    static const IROp roots[] = {Iop_SqrtF64,    Iop_SqrtF32,   Iop_Sqrt32Fx4,
                                 Iop_Sqrt32F0x4, Iop_Sqrt64Fx2, Iop_Sqrt64F0x2,
                                 Iop_Sqrt32Fx8,  Iop_Sqrt64Fx4, Iop_INVALID};
    return is_among(operation, roots);
}

static bool is_multiplication(IROp operation)
{
    return is_between(operation, Iop_Mul8, Iop_Mul64) ||
           is_between(operation, Iop_MullS8, Iop_MullU64);
}

static IROp operator_of(const IRExpr *operation)
{
    return operation->tag == Iex_Unop    ? operation->Iex.Unop.op
           : operation->tag == Iex_Binop ? operation->Iex.Binop.op
           : operation->tag == Iex_Triop ? operation->Iex.Triop.details->op
                                         : Iop_INVALID;
}

/* One with three operands has a rounding mode first. Most with one only change a value's type. */
OperationTime operations_find_time(const IRExpr *operation, IRType result)
{
    IROp name = operator_of(operation);
    if (operation->tag == Iex_ITE)
        return (OperationTime){CHOICE_LATENCY, UNIT_NONE};
    if (operation->tag == Iex_Qop && result != Ity_V256)
        return (OperationTime){FUSED_LATENCY, UNIT_VECTOR};
    if (is_division(name) || is_root(name))
        return (OperationTime){is_root(name) ? ROOT_LATENCY : DIVIDE_LATENCY, UNIT_DIVIDE};
    if (is_multiplication(name))
        return (OperationTime){MULTIPLY_LATENCY, UNIT_MULTIPLY};
    if (operation->tag == Iex_Triop || is_between(name, Iop_Add32Fx4, Iop_Sqrt64F0x2) ||
        is_between(name, Iop_F64toI16S, Iop_F64toF32))
        return (OperationTime){FLOAT_LATENCY, UNIT_VECTOR};
    if (operation->tag == Iex_Unop)
        return (OperationTime){0, UNIT_NONE};
    return (OperationTime){PLAIN_LATENCY,
                           result == Ity_V128 || result == Ity_V256 ? UNIT_VECTOR : UNIT_NONE};
}

#include "engine/amd64/compiler/lower.h"

#include "engine/amd64/compiler/guest_state.h"
#include "engine/amd64/compiler/integers.h"
#include "engine/amd64/compiler/vectors.h"
#include "engine/amd64/plan.h"
#include "engine/translate/expressions.h"

enum { ARGUMENT_LIMIT = 6 };

static const IRTypeEnv *types;
static Halves *temporaries;

static Halves lower(const IRExpr *expression, IRType type);

static bool is_vector(IRType type)
{
    return type > Ity_I128;
}

static uint8_t size_of(IRType type)
{
    return (uint8_t)sizeofIRType(type);
}

/* An operand is mostly a temporary. */
static Halves lower_operand(const IRExpr *operand)
{
    return operand->tag == Iex_RdTmp ? temporaries[operand->Iex.RdTmp.tmp]
                                     : lower(operand, typeOfIRExpr(types, operand));
}

static Value value_of(const IRExpr *operand)
{
    return lower_operand(operand).whole;
}

static Value lower_constant(const IRConst *constant)
{
    switch (constant->tag) {
    case Ico_U1:
        return nodes_constant(constant->Ico.U1);
    case Ico_U8:
        return nodes_constant(constant->Ico.U8);
    case Ico_U16:
        return nodes_constant(constant->Ico.U16);
    case Ico_U32:
        return nodes_constant(constant->Ico.U32);
    case Ico_U64:
        return nodes_constant(constant->Ico.U64);
    case Ico_V128:
        return vectors_constant(constant->Ico.V128, 16);
    case Ico_V256:
        return vectors_constant(constant->Ico.V256, 32);
    default:
        return NO_VALUE;
    }
}

static Value lower_load(const IRExpr *address, IRType type)
{
    Node node = integers_address(NODE_LOAD, value_of(address));
    node.size = size_of(type);
    node.is_vector = is_vector(type);
    node.width = node.is_vector ? 0 : (uint8_t)(8 * node.size);
    return nodes_add(node);
}

static Value lower_choice(const IRExpr *choice, IRType type)
{
    Node node = integers_condition(NODE_CHOICE, value_of(choice->Iex.ITE.cond));
    Value first = node.inputs[2] = integers_as_number(value_of(choice->Iex.ITE.iftrue));
    Value second = node.inputs[3] = integers_as_number(value_of(choice->Iex.ITE.iffalse));
    node.width = MAX(nodes.at[first].width, nodes.at[second].width);
    return type <= Ity_I64 ? nodes_add(node) : NO_VALUE;
}

static Value lower_call(const IRExpr *call)
{
    Node node = {NODE_CALL, .size = 8, .constant = (Addr)call->Iex.CCall.cee->addr};
    for (size_t i = 0; call->Iex.CCall.args[i]; i++) {
        if (i == ARGUMENT_LIMIT)
            return NO_VALUE;
        node.inputs[i] = value_of(call->Iex.CCall.args[i]);
    }
    return nodes_add(node);
}

static Halves operate(IROp operation, IRType type, IRExpr *const operands[4])
{
    Halves first = lower_operand(operands[0]);
    Value values[4] = {first.whole};
    for (size_t i = 1; i < 4 && operands[i]; i++)
        values[i] = value_of(operands[i]);
    Halves result = integers_operate(operation, first, values[1]);
    return result.whole || result.high
               ? result
               : (Halves){.whole = vectors_operate(operation, type, values)};
}

static Halves lower_operation(const IRExpr *operation, IRType type)
{
    if (operation->tag == Iex_Unop)
        return operate(operation->Iex.Unop.op, type, (IRExpr *[4]){operation->Iex.Unop.arg});
    if (operation->tag == Iex_Binop)
        return operate(operation->Iex.Binop.op, type,
                       (IRExpr *[4]){operation->Iex.Binop.arg1, operation->Iex.Binop.arg2});
    if (operation->tag == Iex_Triop) {
        const IRTriop *three = operation->Iex.Triop.details;
        return operate(three->op, type, (IRExpr *[4]){three->arg1, three->arg2, three->arg3});
    }
    const IRQop *four = operation->Iex.Qop.details;
    return operate(four->op, type, (IRExpr *[4]){four->arg1, four->arg2, four->arg3, four->arg4});
}

static bool fits_register(IRType type)
{
    return (type >= Ity_I8 && type <= Ity_I64) || type == Ity_F32 || type == Ity_F64 ||
           type == Ity_V128 || type == Ity_V256;
}

static Halves lower(const IRExpr *expression, IRType type)
{
    Halves result = {NO_VALUE};
    switch (expression->tag) {
    case Iex_RdTmp:
        return lower_operand(expression);
    case Iex_Const:
        result.whole = lower_constant(expression->Iex.Const.con);
        break;
    case Iex_Get:
        if (fits_register(type))
            result.whole =
                guest_state_get(expression->Iex.Get.offset, size_of(type), is_vector(type));
        break;
    case Iex_Load:
        if (fits_register(type))
            result.whole = lower_load(expression->Iex.Load.addr, type);
        break;
    case Iex_ITE:
        result.whole = lower_choice(expression, type);
        break;
    case Iex_CCall:
        result.whole = lower_call(expression);
        break;
    case Iex_Unop:
    case Iex_Binop:
    case Iex_Triop:
    case Iex_Qop:
        result = lower_operation(expression, type);
        break;
    default:
        break;
    }
    return result.whole || result.high ? result : (Halves){.whole = nodes_fail()};
}

static void add_put(int offset, const IRExpr *data)
{
    if (offset < CHECK_OFFSET)
        guest_state_put(offset, value_of(data), size_of(ir_type_of(types, data)));
    else
        nodes_add((Node){NODE_CHECK, .inputs = {data->tag == Iex_Const ? NO_VALUE : value_of(data)},
                         .constant = (uint64_t)(offset - CHECK_OFFSET) / 8});
}

static void add_store(const IRExpr *address, const IRExpr *data)
{
    Node node = integers_address(NODE_STORE, value_of(address));
    node.inputs[1] = value_of(data);
    node.size = size_of(ir_type_of(types, data));
    nodes_add(node);
}

/* `guard` is NULL at the block's end. */
static void add_exit(const IRExpr *guard, Value target, IRJumpKind kind)
{
    Node node = guard ? integers_condition(NODE_EXIT, value_of(guard))
                      : (Node){NODE_EXIT, .condition = ALWAYS};
    node.inputs[EXIT_TARGET] = target;
    node.constant = kind;
    guest_state_add_flags(&node);
    nodes_add(node);
}

static void lower_statement(const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_NoOp:
    case Ist_IMark:
    case Ist_AbiHint:
        break;
    case Ist_WrTmp:
        temporaries[statement->Ist.WrTmp.tmp] =
            lower(statement->Ist.WrTmp.data, types->types[statement->Ist.WrTmp.tmp]);
        break;
    case Ist_Put:
        add_put(statement->Ist.Put.offset, statement->Ist.Put.data);
        break;
    case Ist_Store:
        add_store(statement->Ist.Store.addr, statement->Ist.Store.data);
        break;
    case Ist_Exit:
        add_exit(statement->Ist.Exit.guard, lower_constant(statement->Ist.Exit.dst),
                 statement->Ist.Exit.jk);
        break;
    default:
        nodes_fail();
    }
}

bool lower_block(const IRSB *in)
{
    types = in->tyenv;
    temporaries = LibVEX_Alloc((size_t)types->types_used * sizeof *temporaries);
    nodes_start();
    guest_state_start();
    for (Int i = 0; i < in->stmts_used && !nodes.has_failed; i++)
        lower_statement(in->stmts[i]);
    if (!nodes.has_failed)
        add_exit(NULL, value_of(in->next), in->jumpkind);
    return !nodes.has_failed;
}

#include "engine/amd64/compiler/integers.h"

#include <valgrind.h>

static const Node *node_of(Value value)
{
    return &nodes.at[value];
}

static uint64_t mask_of(size_t size)
{
    return UINT64_MAX >> (64 - 8 * size);
}

static bool is_extension(const Node *node)
{
    return node->kind == NODE_UNARY && node->size < 8;
}

/* The simplest value with the same low bytes. */
static Value narrow(Value value, uint8_t size)
{
    while (is_extension(node_of(value)) && node_of(value)->size >= size)
        value = node_of(value)->inputs[0];
    return value;
}

/* Operations on one or two bytes are made on four. */
static uint8_t register_size(uint8_t size)
{
    return size == 8 ? 8 : 4;
}

/* The low half of its result depends only on the low halves of its operands. */
static bool can_be_halved(const Node *node)
{
    return node->kind == NODE_SUM || node->kind == NODE_ARITHMETIC ||
           (node->kind == NODE_SHIFT && node->operation == SHL32_M_I8 &&
            value_is_constant(node->inputs[1]) && node_of(node->inputs[1])->constant < 32);
}

static Value extend_with_zeros(Value value, uint8_t size)
{
    if (node_of(value)->width <= 8 * size)
        return value;
    value = narrow(value, size);
    Node node = *node_of(value);
    if (node.width <= 8 * size)
        return value;
    if (node.kind == NODE_CONSTANT)
        return nodes_constant(node.constant & mask_of(size));
    if (size == 4 && can_be_halved(&node)) {
        node.size = 4;
        node.width = 32;
        node.inputs[0] = narrow(node.inputs[0], 4);
        node.inputs[1] = narrow(node.inputs[1], 4);
        return nodes_add(node);
    }
    return nodes_add((Node){NODE_UNARY,
                            .size = size,
                            .width = (uint8_t)(8 * size),
                            .operation = x86_zero_extension(size),
                            {value}});
}

static Value extend_with_sign(Value value, uint8_t size)
{
    if (size == 8 || node_of(value)->width < 8 * size)
        return value;
    Operation operation = size == 1 ? MOVSX8_R_M : size == 2 ? MOVSX16_R_M : MOVSX32_R_M;
    return nodes_add(
        (Node){NODE_UNARY, .size = size, .operation = operation | WIDE, {narrow(value, size)}});
}

static bool is_scaling(const Node *node, uint8_t size)
{
    return node->kind == NODE_SHIFT && node->operation == SHL32_M_I8 && node->size >= size &&
           value_is_constant(node->inputs[1]) && node_of(node->inputs[1])->constant <= 3;
}

static bool is_displacement(const Node *node, uint8_t size)
{
    return node->kind == NODE_SUM && node->size >= size && node->inputs[1] == NO_VALUE;
}

static Value add(Value left, Value right, uint8_t size)
{
    Node sum = {NODE_SUM, .size = size, .width = (uint8_t)(8 * size), .inputs = {left, right}};
    bool is_swapped =
        value_is_constant(left) || (is_scaling(node_of(left), size) && !value_is_constant(right));
    if (is_swapped) {
        sum.inputs[0] = right;
        sum.inputs[1] = left;
    }
    const Node *base = node_of(sum.inputs[0]);
    const Node *index = node_of(sum.inputs[1]);
    uint64_t joined = index->constant + (is_displacement(base, size) ? base->constant : 0);
    if (index->kind == NODE_CONSTANT && (size == 4 || x86_fits_32_bits(joined))) {
        sum.constant = joined;
        sum.inputs[1] = NO_VALUE;
        if (is_displacement(base, size))
            sum.inputs[0] = base->inputs[0];
        else if (is_scaling(base, size))
            sum = (Node){NODE_SUM,
                         .size = size,
                         .width = sum.width,
                         (uint8_t)node_of(base->inputs[1])->constant,
                         .inputs = {NO_VALUE, base->inputs[0]},
                         .constant = joined};
    } else if (is_scaling(index, size)) {
        sum.scale = (uint8_t)node_of(index->inputs[1])->constant;
        sum.inputs[1] = index->inputs[0];
    }
    return nodes_add(sum);
}

static Value calculate(Operation operation, Value left, Value right, uint8_t size)
{
    if (operation != SUB32_R_M && value_is_constant(left) && !value_is_constant(right))
        return calculate(operation, right, left, size);
    uint8_t widths[] = {node_of(left)->width, node_of(right)->width};
    uint8_t width = operation == AND32_R_M                            ? MIN(widths[0], widths[1])
                    : operation == OR32_R_M || operation == XOR32_R_M ? MAX(widths[0], widths[1])
                                                                      : 64;
    if (value_is_constant(right)) {
        uint64_t constant = node_of(right)->constant;
        if (operation == SUB32_R_M)
            return add(left, nodes_constant(-constant), size);
        for (uint8_t part = 1; operation == AND32_R_M && part <= 4; part *= 2)
            if (constant == mask_of(part))
                return extend_with_zeros(left, part);
    }
    if (operation == AND32_R_M && left == right)
        return left;
    size = width <= 32 ? 4 : size;
    return nodes_add((Node){NODE_ARITHMETIC,
                            .size = size,
                            .width = (uint8_t)MIN(width, 8 * size),
                            .operation = operation,
                            {left, right}});
}

/* As in valgrind's compiler, all 64 bits are shifted, and by the count's low six bits. */
static Value shift(Operation operation, Value value, Value count, uint8_t size)
{
    value = operation == SHR32_M_I8   ? extend_with_zeros(value, size)
            : operation == SAR32_M_I8 ? extend_with_sign(value, size)
                                      : value;
    uint8_t width = node_of(value)->width;
    uint8_t bits = value_is_constant(count) ? node_of(count)->constant % 64 : 0;
    if (operation == SHR32_M_I8)
        width = (uint8_t)MAX(width - bits, 1);
    else if (operation == SHL32_M_I8)
        width = value_is_constant(count) ? (uint8_t)MIN(width + bits, 64) : 64;
    return nodes_add((Node){
        NODE_SHIFT, .size = 8, .width = width, .operation = operation, {value, narrow(count, 1)}});
}

static Value compare(Condition condition, Value left, Value right, uint8_t size)
{
    bool is_unsigned = condition != IF_LESS && condition != IF_NOT_GREATER;
    uint8_t width = MAX(node_of(left)->width, node_of(right)->width);
    for (uint8_t part = 1; is_unsigned && part < size; part *= 2)
        if (width <= 8 * part && part != 2)
            size = part;
    return nodes_add((Node){NODE_COMPARISON, condition, .size = size, .width = 1,
                            .inputs = {narrow(left, size), narrow(right, size)}});
}

Node integers_condition(NodeKind kind, Value truth)
{
    Node node = *node_of(truth);
    if (node.kind != NODE_COMPARISON && node.kind != NODE_TRUTH) {
        Value bit = node.width == 1 ? truth : calculate(AND32_R_M, truth, nodes_constant(1), 4);
        node = *node_of(compare(IF_NOT_EQUAL, bit, nodes_constant(0), 1));
    }
    node.kind = kind;
    return node;
}

Value integers_as_number(Value value)
{
    return node_of(value)->kind == NODE_COMPARISON
               ? nodes_add(integers_condition(NODE_TRUTH, value))
               : value;
}

static Value invert(Value truth)
{
    Node node = integers_condition(NODE_COMPARISON, truth);
    node.condition = x86_opposite(node.condition);
    return nodes_add(node);
}

Node integers_address(NodeKind kind, Value address)
{
    const Node *node = node_of(address);
    if (is_displacement(node, 8))
        return (Node){kind, .inputs = {node->inputs[0]}, .constant = node->constant};
    if (node->kind == NODE_CONSTANT && x86_fits_32_bits(node->constant))
        return (Node){kind, .constant = node->constant};
    return (Node){kind, .inputs = {address}};
}

Value integers_replace_low_bytes(Value whole, Value part, uint8_t size)
{
    part = extend_with_zeros(part, size);
    return node_of(whole)->width <= 8 * size
               ? part
               : calculate(OR32_R_M, calculate(AND32_R_M, whole, nodes_constant(~mask_of(size)), 8),
                           part, 8);
}

/* Of two halves of this size. */
static Halves join(Value high, Value low, uint8_t size)
{
    if (size == 8)
        return (Halves){NO_VALUE, low, high};
    Value above = shift(SHL32_M_I8, high, nodes_constant(UINT64_C(8) * size), 8);
    return (Halves){calculate(OR32_R_M, above, extend_with_zeros(low, size), 8), low, high};
}

static Value high_half(Halves value, uint8_t size)
{
    return value.high ? value.high
                      : shift(SHR32_M_I8, value.whole, nodes_constant(UINT64_C(8) * size), 8);
}

static Halves multiply_widely(Value left, Value right, uint8_t size, bool is_signed)
{
    Value (*extend)(Value, uint8_t) = is_signed ? extend_with_sign : extend_with_zeros;
    Value product = calculate(IMUL32_R_M, extend(left, size), extend(right, size), 8);
    if (size < 8)
        return (Halves){.whole = product};
    Node high = {
        NODE_HIGH_PRODUCT, .size = 8, .operation = is_signed ? IMUL32_M : MUL32_M, {left, right}};
    return (Halves){NO_VALUE, product, nodes_add(high)};
}

/* Valgrind has the remainder as the high half. */
static Halves divide(Operation operation, Halves dividend, Value divisor, uint8_t size)
{
    Node node = {
        NODE_QUOTIENT,
        .size = size,
        .width = (uint8_t)(8 * size),
        .operation = operation,
        {dividend.low ? dividend.low : dividend.whole, high_half(dividend, size), divisor}};
    Value quotient = nodes_add(node);
    return join(nodes_add((Node){NODE_REMAINDER, .size = size, .width = node.width}), quotient,
                size);
}

static Value count_zeros(Operation operation, Value value)
{
    return nodes_add((Node){NODE_UNARY, .size = 8, .width = 7, .operation = operation, {value}});
}

/* Valgrind lists these in fours, for 1, 2, 4 and 8 bytes. */
static Value operate_on_any_size(IROp operation, Value left, Value right)
{
    unsigned step = (operation - Iop_Add8) % 4;
    uint8_t size = (uint8_t)(1 << step);
    Value first = narrow(left, size);
    Value second = right ? narrow(right, size) : nodes_constant(UINT64_MAX);
    switch ((IROp)(operation - step)) {
    case Iop_Add8:
        return add(first, second, register_size(size));
    case Iop_Sub8:
        return calculate(SUB32_R_M, first, second, register_size(size));
    case Iop_Mul8:
        return calculate(IMUL32_R_M, first, second, register_size(size));
    case Iop_Or8:
        return calculate(OR32_R_M, first, second, register_size(size));
    case Iop_And8:
        return calculate(AND32_R_M, first, second, register_size(size));
    case Iop_Xor8:
    case Iop_Not8:
        return calculate(XOR32_R_M, first, second, register_size(size));
    case Iop_Shl8:
        return shift(SHL32_M_I8, left, right, size);
    case Iop_Shr8:
        return shift(SHR32_M_I8, left, right, size);
    case Iop_Sar8:
        return shift(SAR32_M_I8, left, right, size);
    case Iop_CmpEQ8:
        return compare(IF_EQUAL, left, right, size);
    case Iop_CmpNE8:
        return compare(IF_NOT_EQUAL, left, right, size);
    default:
        return NO_VALUE;
    }
}

static Value work_on_bits(IROp operation, Value value)
{
    switch (operation) {
    case Iop_32to1:
    case Iop_64to1:
        return nodes_add(integers_condition(NODE_COMPARISON, value));
    case Iop_1Uto8:
    case Iop_1Uto32:
    case Iop_1Uto64:
        return integers_as_number(value);
    case Iop_1Sto8:
    case Iop_1Sto16:
    case Iop_1Sto32:
    case Iop_1Sto64:
        return calculate(SUB32_R_M, nodes_constant(0), integers_as_number(value), 8);
    case Iop_Not1:
        return invert(value);
#if __VALGRIND_MAJOR__ * 100 + __VALGRIND_MINOR__ < 326
    case Iop_Clz64:
        return count_zeros(LZCNT64_R_M, value);
    case Iop_Ctz64:
        return count_zeros(TZCNT64_R_M, value);
#endif
    case Iop_ClzNat64:
        return count_zeros(LZCNT64_R_M, value);
    case Iop_CtzNat64:
        return count_zeros(TZCNT64_R_M, value);
    default:
        return NO_VALUE;
    }
}

static Value convert(IROp operation, Halves operand)
{
    Value value = operand.whole;
    switch (operation) {
    case Iop_8Uto16:
    case Iop_8Uto32:
    case Iop_8Uto64:
        return extend_with_zeros(value, 1);
    case Iop_16Uto32:
    case Iop_16Uto64:
        return extend_with_zeros(value, 2);
    case Iop_32Uto64:
        return extend_with_zeros(value, 4);
    case Iop_8Sto16:
    case Iop_8Sto32:
    case Iop_8Sto64:
        return extend_with_sign(value, 1);
    case Iop_16Sto32:
    case Iop_16Sto64:
        return extend_with_sign(value, 2);
    case Iop_32Sto64:
        return extend_with_sign(value, 4);
    case Iop_16to8:
    case Iop_32to16:
    case Iop_64to32:
    case Iop_128to64:
        return operand.low ? operand.low : value;
    case Iop_32to8:
    case Iop_64to8:
    case Iop_64to16:
        return value;
    case Iop_16HIto8:
        return high_half(operand, 1);
    case Iop_32HIto16:
        return high_half(operand, 2);
    case Iop_64HIto32:
        return high_half(operand, 4);
    case Iop_128HIto64:
        return operand.high;
    default:
        return work_on_bits(operation, value);
    }
}

static Value order(IROp operation, Value left, Value right)
{
    switch (operation) {
    case Iop_CmpLT32S:
        return compare(IF_LESS, left, right, 4);
    case Iop_CmpLT64S:
        return compare(IF_LESS, left, right, 8);
    case Iop_CmpLE32S:
        return compare(IF_NOT_GREATER, left, right, 4);
    case Iop_CmpLE64S:
        return compare(IF_NOT_GREATER, left, right, 8);
    case Iop_CmpLT32U:
        return compare(IF_BELOW, left, right, 4);
    case Iop_CmpLT64U:
        return compare(IF_BELOW, left, right, 8);
    case Iop_CmpLE32U:
        return compare(IF_NOT_ABOVE, left, right, 4);
    case Iop_CmpLE64U:
        return compare(IF_NOT_ABOVE, left, right, 8);
    case Iop_ExpCmpNE64:
        return compare(IF_NOT_EQUAL, left, right, 8);
    default:
        return NO_VALUE;
    }
}

Halves integers_operate(IROp operation, Halves left, Value right)
{
    _Static_assert(Iop_Not64 - Iop_Add8 == 12 * 4 - 1, "twelve operations come in four sizes");
    if (operation >= Iop_Add8 && operation <= Iop_Not64)
        return (Halves){.whole = operate_on_any_size(operation, left.whole, right)};
    if (right == NO_VALUE)
        return (Halves){.whole = convert(operation, left)};
    switch (operation) {
    case Iop_8HLto16:
        return join(left.whole, right, 1);
    case Iop_16HLto32:
        return join(left.whole, right, 2);
    case Iop_32HLto64:
        return join(left.whole, right, 4);
    case Iop_64HLto128:
        return join(left.whole, right, 8);
    case Iop_MullU8:
        return multiply_widely(left.whole, right, 1, false);
    case Iop_MullU16:
        return multiply_widely(left.whole, right, 2, false);
    case Iop_MullU32:
        return multiply_widely(left.whole, right, 4, false);
    case Iop_MullU64:
        return multiply_widely(left.whole, right, 8, false);
    case Iop_MullS8:
        return multiply_widely(left.whole, right, 1, true);
    case Iop_MullS16:
        return multiply_widely(left.whole, right, 2, true);
    case Iop_MullS32:
        return multiply_widely(left.whole, right, 4, true);
    case Iop_MullS64:
        return multiply_widely(left.whole, right, 8, true);
    case Iop_DivModU64to32:
        return divide(DIV32_M, left, right, 4);
    case Iop_DivModS64to32:
        return divide(IDIV32_M, left, right, 4);
    case Iop_DivModU128to64:
        return divide(DIV32_M, left, right, 8);
    case Iop_DivModS128to64:
        return divide(IDIV32_M, left, right, 8);
    default:
        return (Halves){.whole = order(operation, left.whole, right)};
    }
}

#include "engine/amd64/compiler/vectors.h"

#define INTEGER(opcode) ((opcode) | MAP_0F | PREFIX_66)
#define INTEGER_38(opcode) ((opcode) | MAP_0F38 | PREFIX_66)
#define INTEGER_3A(opcode) ((opcode) | MAP_0F3A | PREFIX_66)

enum {
    ALL_EQUAL = INTEGER(0x76),
    EXCLUSIVE_OR = INTEGER(0xef),
    FROM_INTEGER = INTEGER(0x6e),
    TO_INTEGER = INTEGER(0x7e),
    EXTRACT_INTEGER = INTEGER_3A(0x16),
    INSERT_INTEGER = INTEGER_3A(0x22),
    INSERT_FLOAT = INTEGER_3A(0x21),
    REPLACE_LOW_DOUBLE = 0x10 | MAP_0F | PREFIX_F2,
    REPLACE_HIGH_DOUBLE = INTEGER(0x14),
    EXTRACT_HALF = INTEGER_3A(0x39) | LONG_VECTOR,
    INSERT_HALF = INTEGER_3A(0x38) | LONG_VECTOR,
    COMPARE_DOUBLES = INTEGER(0x2e),
    MULTIPLY_AND_ADD = INTEGER_38(0xb9)
};

/* How valgrind's operands become an instruction's. */
typedef enum {
    UNKNOWN,
    PLAIN,
    SWAPPED,
    ROUNDED, /* the first is a rounding mode, which valgrind's compiler ignores too */
    UNARY,
    IN_PLACE,  /* the other lanes come from the one operand */
    SHIFT,     /* by a constant */
    CONVERSION /* of the last operand, by any rounding mode before it */
} Shape;

typedef struct {
    uint32_t operation;
    uint8_t shape;
    bool has_byte;
    uint8_t byte;
} Instruction;

#define ONE(name, shape, operation) [Iop_##name - Iop_INVALID] = {operation, shape},
#define BOTH(name, long_name, shape, operation)                                                    \
    ONE(name, shape, operation) ONE(long_name, shape, (operation) | LONG_VECTOR)
#define FLOATS(name, shape, opcode)                                                                \
    ONE(name##32F0x4, PLAIN, (opcode) | MAP_0F | PREFIX_F3)                                        \
    ONE(name##64F0x2, PLAIN, (opcode) | MAP_0F | PREFIX_F2)                                        \
    BOTH(name##32Fx4, name##32Fx8, shape, (opcode) | MAP_0F)                                       \
    BOTH(name##64Fx2, name##64Fx4, shape, INTEGER(opcode))
#define COMPARISON(name, prefix, byte)                                                             \
    [Iop_##name - Iop_INVALID] = {0xc2 | MAP_0F | (prefix), PLAIN, true, byte},
#define COMPARISONS(name, byte)                                                                    \
    COMPARISON(name##32F0x4, PREFIX_F3, byte)                                                      \
    COMPARISON(name##64F0x2, PREFIX_F2, byte)                                                      \
    COMPARISON(name##32Fx4, 0, byte) COMPARISON(name##64Fx2, PREFIX_66, byte)

static const Instruction instructions[Iop_LAST - Iop_INVALID] = {
#include "engine/amd64/compiler/vector_operations.def"
};

static Node vector_node(uint32_t operation, Value third, Value other)
{
    return (Node){NODE_VECTOR,
                  .size = operation & LONG_VECTOR ? 32 : 16,
                  .is_vector = true,
                  .operation = operation,
                  {third, other}};
}

static Value add_with_byte(Node node, uint64_t byte)
{
    node.has_byte = true;
    node.constant = byte;
    return nodes_add(node);
}

static uint32_t long_if(uint8_t size)
{
    return size == 32 ? LONG_VECTOR : 0;
}

static uint32_t wide_if(uint8_t size)
{
    return size == 8 ? WIDE : 0;
}

static bool is_zero(Value vector)
{
    return nodes.at[vector].operation == EXCLUSIVE_OR && nodes.at[vector].inputs[1] == NO_VALUE;
}

static Value from_integer(Value integer, uint8_t size)
{
    return nodes_add(vector_node(FROM_INTEGER | wide_if(size), NO_VALUE, integer));
}

static Value lane_of(Value vector, uint8_t size, size_t lane)
{
    Node node =
        vector_node((lane == 0 ? TO_INTEGER : EXTRACT_INTEGER) | wide_if(size), NO_VALUE, vector);
    node.form = VECTOR_INTO_M;
    node.is_vector = false;
    node.size = 8;
    node.width = (uint8_t)(8 * size);
    return lane == 0 ? nodes_add(node) : add_with_byte(node, lane);
}

static Value high_half(Value vector)
{
    Node node = vector_node(EXTRACT_HALF, NO_VALUE, vector);
    node.form = VECTOR_INTO_M;
    node.size = 16;
    return add_with_byte(node, 1);
}

Value vectors_replace_lane(Value vector, Value part, uint8_t size, size_t lane)
{
    if (!nodes.at[part].is_vector)
        return lane == 0 && is_zero(vector)
                   ? from_integer(part, size)
                   : add_with_byte(vector_node(INSERT_INTEGER | wide_if(size), vector, part), lane);
    return size == 4 ? add_with_byte(vector_node(INSERT_FLOAT, vector, part), lane << 4)
                     : nodes_add(vector_node(lane == 0 ? REPLACE_LOW_DOUBLE : REPLACE_HIGH_DOUBLE,
                                             vector, part));
}

Value vectors_join(Value high, Value low)
{
    return add_with_byte(vector_node(INSERT_HALF, low, high), 1);
}

static Value from_integers(Value high, Value low)
{
    return vectors_replace_lane(from_integer(low, 8), high, 8, 1);
}

static Value spread_bits(uint32_t bits)
{
    uint64_t word = 0;
    for (size_t i = 0; i < 8; i++)
        word |= (bits >> i & 1) * UINT64_C(0xff) << 8 * i;
    return nodes_constant(word);
}

Value vectors_constant(uint32_t bytes, uint8_t size)
{
    if (bytes == 0)
        return nodes_add(
            (Node){NODE_VECTOR, .size = size, .is_vector = true, .operation = EXCLUSIVE_OR});
    if (bytes == UINT32_MAX >> (32 - size))
        return nodes_add(vector_node(ALL_EQUAL | long_if(size), NO_VALUE, NO_VALUE));
    return size == 16 ? from_integers(spread_bits(bytes >> 8), spread_bits(bytes)) : nodes_fail();
}

static Value flip(Value vector, Value bits, uint8_t size)
{
    return nodes_add(vector_node(EXCLUSIVE_OR | long_if(size), vector, bits));
}

static Value negate(Value number, uint8_t size)
{
    return flip(number, from_integer(nodes_constant(UINT64_C(1) << (8 * size - 1)), size), 16);
}

static Value multiply_and_add(const Value operands[4], uint8_t size)
{
    Node node = vector_node(MULTIPLY_AND_ADD | wide_if(size), operands[1], operands[2]);
    node.form = VECTOR_ACCUMULATING;
    node.inputs[2] = operands[3];
    return nodes_add(node);
}

static Value compare_doubles(Value left, Value right)
{
    return nodes_add((Node){NODE_VECTOR,
                            .form = VECTOR_INTO_FLAGS,
                            .size = 8,
                            .width = 7,
                            .operation = COMPARE_DOUBLES,
                            {left, right}});
}

static Value compose(IROp operation, const Value operands[4])
{
    Value first = operands[0];
    Value second = operands[1];
    switch (operation) {
    case Iop_NotV128:
        return flip(first, vectors_constant(UINT16_MAX, 16), 16);
    case Iop_NotV256:
        return flip(first, vectors_constant(UINT32_MAX, 32), 32);
    case Iop_NegF32:
        return negate(first, 4);
    case Iop_NegF64:
        return negate(first, 8);
    case Iop_ReinterpF32asI32:
    case Iop_V128to32:
        return lane_of(first, 4, 0);
    case Iop_ReinterpF64asI64:
    case Iop_V128to64:
    case Iop_V256to64_0:
        return lane_of(first, 8, 0);
    case Iop_V128HIto64:
    case Iop_V256to64_1:
        return lane_of(first, 8, 1);
    case Iop_V256to64_2:
        return lane_of(high_half(first), 8, 0);
    case Iop_V256to64_3:
        return lane_of(high_half(first), 8, 1);
    case Iop_V256toV128_0:
        return first;
    case Iop_V256toV128_1:
        return high_half(first);
    case Iop_SetV128lo32:
        return vectors_replace_lane(first, second, 4, 0);
    case Iop_SetV128lo64:
        return vectors_replace_lane(first, second, 8, 0);
    case Iop_64HLtoV128:
        return from_integers(first, second);
    case Iop_V128HLtoV256:
        return vectors_join(first, second);
    case Iop_64x4toV256:
        return vectors_join(from_integers(first, second), from_integers(operands[2], operands[3]));
    case Iop_MAddF32:
        return multiply_and_add(operands, 4);
    case Iop_MAddF64:
        return multiply_and_add(operands, 8);
    case Iop_CmpF64:
        return compare_doubles(first, second);
    default:
        return NO_VALUE;
    }
}

static void set_conversion(Node *node, Value mode, Value operand)
{
    bool truncates =
        !node->is_vector && value_is_constant(mode) && nodes.at[mode].constant == Irrm_ZERO;
    /* The instruction that truncates comes just before the one that rounds. */
    node->operation -= truncates;
    node->inputs[0] = node->is_vector ? vectors_constant(0, 16) : NO_VALUE;
    node->inputs[1] = operand;
    node->inputs[VECTOR_ROUNDING] = truncates ? NO_VALUE : mode;
}

Value vectors_operate(IROp operation, IRType result, const Value operands[4])
{
    Instruction instruction = instructions[operation - Iop_INVALID];
    Value first = operands[0];
    Value second = operands[1];
    Node node = vector_node(instruction.operation, first, second);
    if (result <= Ity_I64) {
        node.is_vector = false;
        node.size = 8;
        node.width = (uint8_t)(8 * sizeofIRType(result == Ity_I1 ? Ity_I8 : result));
    }
    switch ((Shape)instruction.shape) {
    case UNKNOWN:
        return compose(operation, operands);
    case PLAIN:
        return instruction.has_byte ? add_with_byte(node, instruction.byte) : nodes_add(node);
    case SWAPPED:
        return nodes_add(vector_node(node.operation, second, first));
    case ROUNDED:
        return nodes_add(vector_node(node.operation, second, operands[2]));
    case IN_PLACE:
        return nodes_add(vector_node(node.operation, first, first));
    case UNARY:
    case SHIFT:
        node.inputs[0] = NO_VALUE;
        node.inputs[1] = first;
        node.form = instruction.shape == SHIFT ? VECTOR_INTO_THIRD : VECTOR_PLAIN;
        return instruction.shape == UNARY  ? nodes_add(node)
               : value_is_constant(second) ? add_with_byte(node, nodes.at[second].constant)
                                           : NO_VALUE;
    case CONVERSION:
        set_conversion(&node, second ? first : NO_VALUE, second ? second : first);
        return nodes_add(node);
    }
    return NO_VALUE;
}

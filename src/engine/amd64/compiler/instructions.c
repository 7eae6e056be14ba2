#include "engine/amd64/compiler/instructions.h"

#include "engine/amd64/compiler/registers.h"
#include "engine/amd64/emit.h"

static Code *const code = &emitted.code;

/* As an instruction of this size widens its constant. */
static int64_t signed_constant(Value value, size_t size)
{
    return (int64_t)(nodes.at[value].constant << (64 - 8 * size)) >> (64 - 8 * size);
}

static bool is_immediate(Value value, size_t size)
{
    return value_is_constant(value) && x86_fits_32_bits((Addr)signed_constant(value, size));
}

/* `operation` takes a whole constant, and the opcode two above it takes one byte. */
static void emit_with_immediate(uint32_t operation, Register reg, Operand other, Value value,
                                size_t size)
{
    int64_t constant = signed_constant(value, size);
    bool is_short = size > 1 && constant == (int8_t)constant;
    x86_with_operand(code, x86_sized(operation, size) + (is_short ? 2 : 0), reg, other);
    x86_append(code, (uint64_t)constant, is_short ? 1 : MIN(size, 4));
}

bool instructions_try_to_write_constant(Value value, Memory place, size_t size)
{
    if (!value_is_constant(value) || !is_immediate(value, size))
        return false;
    x86_with_memory(code, x86_sized(MOV32_M_I32, size), NO_REGISTER, place);
    x86_append(code, nodes.at[value].constant, MIN(size, 4));
    return true;
}

Condition instructions_compare(const Node *node)
{
    Value left = node->inputs[0];
    Value right = node->inputs[1];
    size_t size = node->size;
    if (!is_immediate(right, size)) {
        Register reg = registers_use(left);
        x86_with_operand(code, x86_sized(CMP32_R_M, size), reg, registers_use_operand(right, size));
        return node->condition;
    }
    Operand other = registers_use_operand(left, size);
    if (other.reg != NO_REGISTER && signed_constant(right, size) == 0)
        x86_with_operand(code, x86_sized(TEST32_M_R, size), other.reg, other);
    else
        emit_with_immediate(CMP32_M_I32, NO_REGISTER, other, right, size);
    return node->condition;
}

static void emit_sum(const Node *node)
{
    Memory memory = {registers_use(node->inputs[0]), NO_REGISTER, (int32_t)node->constant,
                     node->scale};
    memory.index = registers_use(node->inputs[1]);
    x86_with_memory(code, x86_sized(LEA32_R_M, node->size), registers_take_result(), memory);
}

static void emit_arithmetic(const Node *node)
{
    enum { WITH_CONSTANT = 0x81, MULTIPLY_BY_CONSTANT = IMUL32_R_M_I32 };
    bool is_swapped = node->operation != SUB32_R_M && registers_can_take(node->inputs[1]) &&
                      !registers_can_take(node->inputs[0]);
    Value left = node->inputs[is_swapped];
    Value right = node->inputs[!is_swapped];
    if (!is_immediate(right, node->size)) {
        Operand other = registers_use_operand(right, node->size);
        x86_with_operand(code, x86_sized(node->operation, node->size), registers_take_copy(left),
                         other);
    } else if (node->operation == IMUL32_R_M) {
        Operand other = registers_use_operand(left, node->size);
        emit_with_immediate(MULTIPLY_BY_CONSTANT, registers_take_result(), other, right,
                            node->size);
    } else {
        /* The digit of the form with a constant is in the opcode of the other. */
        emit_with_immediate(WITH_CONSTANT | DIGIT(node->operation / 8), NO_REGISTER,
                            x86_in_register(registers_take_copy(left)), right, node->size);
    }
}

static void emit_shift(const Node *node)
{
    enum { SHIFT_BY_REGISTER = 0xf7 | MAP_0F38 | WIDE };
    Value count = node->inputs[1];
    if (value_is_constant(count)) {
        x86_with_register(code, x86_sized(node->operation, node->size), NO_REGISTER,
                          registers_take_copy(node->inputs[0]));
        x86_append(code, nodes.at[count].constant % 64, 1);
        return;
    }
    uint32_t prefix = node->operation == SHL32_M_I8   ? PREFIX_66
                      : node->operation == SHR32_M_I8 ? PREFIX_F2
                                                      : PREFIX_F3;
    Register third = registers_use(count);
    Operand other = registers_use_operand(node->inputs[0], 8);
    x86_with_three(code, SHIFT_BY_REGISTER | prefix, registers_take_result(), third, other);
}

static void emit_unary(const Node *node)
{
    Operand other = registers_use_operand(node->inputs[0], node->size);
    x86_with_operand(code, node->operation, registers_take_result(), other);
}

static void emit_truth(const Node *node)
{
    x86_with_register(code, XOR32_R_M, RAX, RAX);
    x86_with_register(code, (uint32_t)(SET8_M + instructions_compare(node)), NO_REGISTER, RAX);
    x86_move(code, registers_take_result(), RAX);
}

/* Nothing that moves values between registers and memory changes the flags. */
static void emit_choice(const Node *node)
{
    Condition condition = instructions_compare(node);
    bool is_swapped = registers_can_take(node->inputs[2]);
    Operand other = registers_use_operand(node->inputs[2 + is_swapped], 8);
    x86_with_operand(code,
                     (uint32_t)(CMOV64_R_M + (is_swapped ? x86_opposite(condition) : condition)),
                     registers_take_copy(node->inputs[3 - is_swapped]), other);
}

/* Those that work on RAX and RDX. */
static void emit_wide(const Node *node)
{
    bool is_quotient = node->kind == NODE_QUOTIENT;
    Operand other = registers_use_operand(node->inputs[is_quotient ? 2 : 1], node->size);
    registers_copy_to(RAX, node->inputs[0]);
    if (is_quotient)
        registers_copy_to(RDX, node->inputs[1]);
    x86_with_operand(code, x86_sized(node->operation, node->size), NO_REGISTER, other);
    x86_move(code, registers_take_result(), is_quotient ? RAX : RDX);
}

static void emit_function_call(const Node *node)
{
    static const Register arguments[] = {RDI, RSI, RDX, RCX, R8, R9};
    registers_free_for_call();
    for (size_t i = 0; i < COUNT_OF(arguments) && node->inputs[i] != NO_VALUE; i++)
        registers_copy_to(arguments[i], node->inputs[i]);
    x86_load(code, RAX, node->constant);
    x86_with_register(code, CALL_M, NO_REGISTER, RAX);
    x86_move(code, registers_take_result(), RAX);
}

/*
 *     test    %edx, %edx
 *     je      skip
 *     imul    $FACTOR, %edx, %eax         the mode's place in the register, or 0 to restore it
 *     add     $USUAL_CONTROL, %eax
 *     mov     %eax, -8(%rsp)
 *     ldmxcsr -8(%rsp)
 * skip:
 */
static void emit_rounding_mode(uint32_t factor)
{
    enum { USUAL_CONTROL = 0x1f80, LOAD_CONTROL = 0xae | MAP_0F | DIGIT(2) };
    x86_with_register(code, TEST32_M_R, RDX, RDX);
    size_t skip = x86_jump(code, IF_EQUAL);
    x86_with_register(code, IMUL32_R_M_I32, RAX, RDX);
    x86_append(code, factor, 4);
    x86_with_memory(code, LEA32_R_M, RAX, x86_offset(RAX, USUAL_CONTROL));
    x86_write(code, RAX, x86_offset(RSP, -sizeof(Addr)), 4);
    x86_with_memory(code, LOAD_CONTROL, NO_REGISTER, x86_offset(RSP, -sizeof(Addr)));
    x86_aim_jump(code, skip, code->size);
}

static void emit_float_comparison(const Node *node, Register left, Register right)
{
    enum { LAHF = 0x9f, ZERO_PARITY_CARRY = 0x45, MOVE_HIGH_BYTE = MOVZX8_R_M & ~BYTE_M };
    x86_with_three(code, node->operation, left, NO_REGISTER, x86_in_register(right));
    x86_append(code, LAHF, 1);
    x86_with_register(code, MOVE_HIGH_BYTE, RAX, AH);
    x86_with_register(code, AND32_M_I8, NO_REGISTER, RAX);
    x86_append(code, ZERO_PARITY_CARRY, 1);
    x86_move(code, registers_take_result(), RAX);
}

static void emit_vector_instruction(const Node *node)
{
    Register third = registers_use(node->inputs[0]);
    Register other = registers_use(node->inputs[1]);
    if (node->form == VECTOR_INTO_FLAGS) {
        emit_float_comparison(node, third, other);
        return;
    }
    Register result = node->form == VECTOR_ACCUMULATING ? registers_take_copy(node->inputs[2])
                                                        : registers_take_result();
    if (other == NO_REGISTER)
        third = other = result;
    if (node->form == VECTOR_INTO_M)
        x86_with_three(code, node->operation, other, NO_REGISTER, x86_in_register(result));
    else if (node->form == VECTOR_INTO_THIRD)
        x86_with_three(code, node->operation, NO_REGISTER, result, x86_in_register(other));
    else
        x86_with_three(code, node->operation, result, third, x86_in_register(other));
    x86_append(code, node->constant, node->has_byte);
}

static void emit_vector(const Node *node)
{
    enum { ROUNDING_PLACE = 1 << 13 };
    Value mode = node->inputs[VECTOR_ROUNDING];
    if (mode != NO_VALUE) {
        registers_copy_to(RDX, mode);
        emit_rounding_mode(ROUNDING_PLACE);
    }
    emit_vector_instruction(node);
    if (mode != NO_VALUE)
        emit_rounding_mode(0);
}

static Memory address_of(const Node *node)
{
    return x86_offset(registers_use(node->inputs[0]), node->constant);
}

static void emit_load(const Node *node)
{
    Memory address = address_of(node);
    x86_read(code, registers_take_result(), address, node->size);
}

static void emit_store(const Node *node, Memory place)
{
    if (!instructions_try_to_write_constant(node->inputs[1], place, node->size))
        x86_write(code, registers_use(node->inputs[1]), place, node->size);
}

static void emit_put(const Node *node)
{
    Value data = node->inputs[1];
    int offset = (int)node->constant;
    if (!value_is_constant(data))
        registers_use(data);
    registers_rescue(offset, node->size);
    emit_store(node, x86_in_guest(offset));
    if (node->size == (nodes.at[data].is_vector ? nodes.at[data].size : sizeof(Addr)))
        registers_note_in_state(data, offset, node->size);
}

/* An exit writes the flags in any order, so those are not left in the state. */
static void emit_get(Value value, const Node *node)
{
    int offset = (int)node->constant;
    if (offset >= FLAGS_OFFSET && offset < FLAGS_END)
        x86_read(code, registers_take_result(), x86_in_guest(offset), node->size);
    else
        registers_note_in_state(value, offset, node->size);
}

void instructions_emit(Value value)
{
    const Node *node = &nodes.at[value];
    switch (node->kind) {
    case NODE_CONSTANT:
        break;
    case NODE_GET:
        emit_get(value, node);
        break;
    case NODE_SUM:
        emit_sum(node);
        break;
    case NODE_ARITHMETIC:
        emit_arithmetic(node);
        break;
    case NODE_SHIFT:
        emit_shift(node);
        break;
    case NODE_UNARY:
        emit_unary(node);
        break;
    case NODE_TRUTH:
        emit_truth(node);
        break;
    case NODE_CHOICE:
        emit_choice(node);
        break;
    case NODE_HIGH_PRODUCT:
    case NODE_QUOTIENT:
        emit_wide(node);
        break;
    case NODE_REMAINDER:
        x86_move(code, registers_take_result(), RDX);
        break;
    case NODE_CALL:
        emit_function_call(node);
        break;
    case NODE_VECTOR:
        emit_vector(node);
        break;
    case NODE_LOAD:
        emit_load(node);
        break;
    case NODE_STORE:
        emit_store(node, address_of(node));
        break;
    case NODE_PUT:
        emit_put(node);
        break;
    default:
        VG_(tool_panic)("a node has no code");
    }
}

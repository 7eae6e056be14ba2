#include "engine/translate/chains.h"

#include "engine/core/guest.h"
#include "engine/sim/processor.h"

enum { WORD_COUNT = sizeof(GuestState) / sizeof(Addr), VARIABLE_LIMIT = 16 };

/* The longest chain that leads to a value. */
typedef struct {
    uint32_t cycles, loads;
} Depth;

typedef struct {
    Depth depth;
    uint32_t instruction; /* that makes it */
    uint8_t spent;        /* of the cycles, by that instruction's operations */
    bool is_fixed;        /* it is the same in each round */
} Value;

/* A place in memory that is the same in each round, and that the block writes. */
typedef struct {
    Sum address;
    Depth depth;
} Variable;

static struct {
    const IRSB *in;
    const Sum *sums;
    bool is_loop;
    Value *values; /* by temporary */
    Depth registers[WORD_COUNT];
    bool is_written[WORD_COUNT], is_read[WORD_COUNT];
    bool has_changed; /* a register that the next round reads */
    Variable variables[VARIABLE_LIMIT];
    size_t variable_count;
    uint32_t instruction;
    bool is_string_step;
} walk;

static Depth deeper(Depth first, Depth second)
{
    return (Depth){MAX(first.cycles, second.cycles), MAX(first.loads, second.loads)};
}

static Value value_of(const IRExpr *atom)
{
    return atom->tag == Iex_RdTmp ? walk.values[atom->Iex.RdTmp.tmp] : (Value){.is_fixed = true};
}

static uint8_t spent_on(Value value)
{
    return value.instruction == walk.instruction ? value.spent : 0;
}

/* Valgrind splits an instruction into several operations. It takes as long as the slowest. */
static Value operate(IRExpr *const *operands, uint8_t latency, ChainLink *link)
{
    Value result = {.is_fixed = true};
    for (; *operands; operands++) {
        Value operand = value_of(*operands);
        operand.depth.cycles += (uint32_t)(latency - MIN(latency, spent_on(operand)));
        result.depth = deeper(result.depth, operand.depth);
        result.spent = MAX(result.spent, spent_on(operand));
        result.is_fixed &= operand.is_fixed;
    }
    link->latency = latency - MIN(latency, result.spent);
    result.spent = MAX(result.spent, latency);
    return result;
}

static Value compute(const IRExpr *value, IRType type, ChainLink *link)
{
    IRExpr *operands[5] = {NULL};
    if (value->tag == Iex_Unop) {
        operands[0] = value->Iex.Unop.arg;
    } else if (value->tag == Iex_Binop) {
        operands[0] = value->Iex.Binop.arg1;
        operands[1] = value->Iex.Binop.arg2;
    } else if (value->tag == Iex_Triop) {
        operands[0] = value->Iex.Triop.details->arg2;
        operands[1] = value->Iex.Triop.details->arg3;
    } else if (value->tag == Iex_Qop) {
        operands[0] = value->Iex.Qop.details->arg2;
        operands[1] = value->Iex.Qop.details->arg3;
        operands[2] = value->Iex.Qop.details->arg4;
    } else if (value->tag == Iex_ITE) {
        operands[0] = value->Iex.ITE.cond;
        operands[1] = value->Iex.ITE.iftrue;
        operands[2] = value->Iex.ITE.iffalse;
    } else if (value->tag != Iex_CCall) {
        return value_of(value);
    }
    OperationTime time =
        walk.is_string_step ? (OperationTime){0} : operations_find_time(value, type);
    link->unit = time.unit;
    return operate(value->tag == Iex_CCall ? value->Iex.CCall.args : operands, time.latency, link);
}

static Variable *find_variable(const IRExpr *address)
{
    Sum sum = sum_of(walk.sums, address);
    for (Variable *known = walk.variables; known < walk.variables + walk.variable_count; known++)
        if (known->address.base == sum.base && known->address.offset == sum.offset)
            return known;
    return NULL;
}

/* `earlier` is what it gave in the round before. */
static Value load(const IRExpr *address, Value earlier, ChainLink *link)
{
    const Variable *variable = find_variable(address);
    Value from = value_of(address);
    Depth depth = {from.depth.cycles - spent_on(from) + LOAD_LATENCY, from.depth.loads + 1};
    if (variable)
        depth = (Depth){variable->depth.cycles + FORWARD_LATENCY, variable->depth.loads};
    *link = (ChainLink){walk.is_string_step ? UNIT_NONE : UNIT_LOAD,
                        walk.is_string_step ? 0 : LOAD_LATENCY,
                        !variable && depth.loads > earlier.depth.loads};
    return (Value){depth, .is_fixed = from.is_fixed && !variable};
}

static void store(const IRExpr *address, const IRExpr *data, ChainLink *link)
{
    link->unit = walk.is_string_step ? UNIT_NONE : UNIT_STORE;
    Variable *variable = find_variable(address);
    if (!variable && walk.is_loop && value_of(address).is_fixed &&
        walk.variable_count < VARIABLE_LIMIT)
        variable = &walk.variables[walk.variable_count++];
    if (variable)
        *variable = (Variable){sum_of(walk.sums, address), value_of(data).depth};
}

static void assign(IRTemp temporary, const IRExpr *value, ChainLink *link)
{
    Value *result = &walk.values[temporary];
    size_t index = value->tag == Iex_Get ? (size_t)value->Iex.Get.offset / sizeof(Addr) : 0;
    if (value->tag == Iex_Get) {
        *result = (Value){walk.registers[index], .is_fixed = !walk.is_written[index]};
        walk.is_read[index] = true;
    } else if (value->tag == Iex_Load) {
        *result = load(value->Iex.Load.addr, *result, link);
    } else {
        *result = compute(value, walk.in->tyenv->types[temporary], link);
    }
    if (value->tag != Iex_RdTmp)
        result->instruction = walk.instruction;
}

static void put(size_t index, Depth depth)
{
    Depth former = walk.registers[index];
    walk.has_changed |=
        walk.is_read[index] & (former.cycles != depth.cycles || former.loads != depth.loads);
    walk.registers[index] = depth;
}

static void follow(const IRStmt *statement, ChainLink *link)
{
    if (statement->tag == Ist_IMark) {
        walk.instruction++;
        walk.is_string_step = guest_string_step_size((const uint8_t *)statement->Ist.IMark.addr,
                                                     statement->Ist.IMark.len) > 0;
    } else if (statement->tag == Ist_WrTmp) {
        assign(statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data, link);
    } else if (statement->tag == Ist_Store) {
        store(statement->Ist.Store.addr, statement->Ist.Store.data, link);
    } else if (statement->tag == Ist_Put && statement->Ist.Put.offset != GUEST_SP) {
        /* The processor keeps track of the stack pointer without waiting. */
        put((size_t)statement->Ist.Put.offset / sizeof(Addr),
            value_of(statement->Ist.Put.data).depth);
    }
}

/* Returns whether the next round may differ from this one. */
static bool follow_round(ChainLink *links)
{
    walk.has_changed = walk.is_loop;
    for (Int i = 0; i < walk.in->stmts_used; i++)
        follow(walk.in->stmts[i], &links[i]);
    return walk.has_changed;
}

/* The most cycles that any temporary has gained since the last call, which `known` keeps. */
static uint32_t find_growth(uint32_t *known)
{
    uint32_t most = 0;
    for (Int i = 0; i < walk.in->tyenv->types_used; i++) {
        uint32_t cycles = walk.values[i].depth.cycles;
        most = MAX(most, cycles - MIN(cycles, known[i]));
        known[i] = cycles;
    }
    return most;
}

static void *allocate_zeros(size_t size)
{
    void *bytes = LibVEX_Alloc(size);
    zero_bytes(bytes, size);
    return bytes;
}

Chains chains_find(const IRSB *in, const Sum *sums, bool is_loop)
{
    zero_bytes(&walk, sizeof walk);
    walk.in = in;
    walk.sums = sums;
    walk.is_loop = is_loop;
    walk.values = allocate_zeros((size_t)in->tyenv->types_used * sizeof *walk.values);
    for (Int i = 0; i < in->stmts_used; i++)
        if (in->stmts[i]->tag == Ist_Put)
            walk.is_written[(size_t)in->stmts[i]->Ist.Put.offset / sizeof(Addr)] = true;
    Chains chains = {.links = allocate_zeros((size_t)in->stmts_used * sizeof *chains.links)};
    for (size_t round = 0; round < 2; round++) {
        if (follow_round(chains.links))
            continue;
        for (Int i = 0; i < in->stmts_used; i++)
            chains.links[i].is_chained = false;
        return chains;
    }
    uint32_t *known = allocate_zeros((size_t)in->tyenv->types_used * sizeof *known);
    find_growth(known);
    /* Two registers may feed each other in turn. */
    follow_round(chains.links);
    follow_round(chains.links);
    chains.per_round = find_growth(known) / 2;
    return chains;
}

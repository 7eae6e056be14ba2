/*
 * Valgrind prepares a block for its optimiser in three slow passes, which flatten its expressions
 * and pass known values on. This does so in one, and drops the writes to registers that are soon
 * overwritten. The optimiser would do all of that itself, so its result is the same, and with it
 * the loads that cachegrind counts. A block with anything rare is left to valgrind.
 */
#include "engine/core/guest.h"
#include "engine/translate/expressions.h"

enum { WORD_COUNT = sizeof(GuestState) / sizeof(Addr), WAS_READ = -1 };

/* The last write to one word of the guest's state. */
typedef struct {
    IRExpr *value; /* of the part with this offset and type, or NULL */
    uint16_t offset, type;
    Int put; /* the index of its statement, or WAS_READ */
} KnownWord;

static struct {
    IRSB *out;
    IRExpr **values;   /* by temporary of the original */
    Int first_unseen;  /* a write before this statement may have been seen from outside */
    size_t load_count; /* in this statement */
    bool has_failed;
    KnownWord words[WORD_COUNT];
} pass;

static IRExpr *flatten(IRExpr *expression);

static IRExpr *assign(IRExpr *value, IRType type)
{
    IRTemp temporary = newIRTemp(pass.out->tyenv, type);
    addStmtToIRSB(pass.out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static IRExpr *operate(IRExpr *value, IROp operation)
{
    IRType types[5];
    typeOfPrimop(operation, types, types + 1, types + 2, types + 3, types + 4);
    return assign(value, types[0]);
}

static KnownWord *word_at(Int offset)
{
    return &pass.words[(size_t)offset / sizeof(Addr)];
}

static bool has_part(const KnownWord *word, Int offset, IRType type)
{
    return word->value && word->offset == offset && word->type == type;
}

static KnownWord *last_word_of(Int offset, IRType type)
{
    return word_at(offset + sizeofIRType(type) - 1);
}

static IRExpr *get(IRExpr *expression)
{
    Int offset = expression->Iex.Get.offset;
    IRType type = expression->Iex.Get.ty;
    if (has_part(word_at(offset), offset, type))
        return word_at(offset)->value;
    for (KnownWord *word = last_word_of(offset, type); word >= word_at(offset); word--)
        word->put = WAS_READ;
    return assign(expression, type);
}

/* A fault must find the stack pointer up to date. A part that is wider than a word is not kept. */
static void put(Int offset, IRExpr *value)
{
    IRType type = ir_type_of(pass.out->tyenv, value);
    KnownWord *first = word_at(offset);
    KnownWord *last = last_word_of(offset, type);
    if (has_part(first, offset, type) && first->put >= pass.first_unseen && offset != GUEST_SP)
        pass.out->stmts[first->put] = NULL;
    for (KnownWord *word = first; word <= last; word++)
        *word = (KnownWord){first == last ? value : NULL, (uint16_t)offset, (uint16_t)type,
                            pass.out->stmts_used};
    addStmtToIRSB(pass.out, IRStmt_Put(offset, value));
}

static IRExpr *call(const IRExpr *expression)
{
    IRExpr **arguments = shallowCopyIRExprVec(expression->Iex.CCall.args);
    for (IRExpr **argument = arguments; *argument; argument++)
        *argument = flatten(*argument);
    IRType type = expression->Iex.CCall.retty;
    return assign(IRExpr_CCall(expression->Iex.CCall.cee, type, arguments), type);
}

static IRExpr *choose(const IRExpr *expression)
{
    IRExpr *if_false = flatten(expression->Iex.ITE.iffalse);
    IRExpr *if_true = flatten(expression->Iex.ITE.iftrue);
    return assign(IRExpr_ITE(flatten(expression->Iex.ITE.cond), if_true, if_false),
                  ir_type_of(pass.out->tyenv, if_true));
}

static IRExpr *fail(void)
{
    pass.has_failed = true;
    return mkIRExpr_HWord(0);
}

static IRExpr *flatten(IRExpr *expression)
{
    switch (expression->tag) {
    case Iex_Const:
        return expression->Iex.Const.con->tag != Ico_F64i ? expression : fail();
    case Iex_RdTmp:
        return pass.values[expression->Iex.RdTmp.tmp];
    case Iex_Get:
        return get(expression);
    case Iex_Load: {
        /* The order of two loads depends on the compiler that built valgrind. */
        pass.has_failed |= pass.load_count++ > 0;
        IRExpr *address = flatten(expression->Iex.Load.addr);
        IRType type = expression->Iex.Load.ty;
        return assign(IRExpr_Load(expression->Iex.Load.end, type, address), type);
    }
    case Iex_Unop: {
        IROp operation = expression->Iex.Unop.op;
        return operate(IRExpr_Unop(operation, flatten(expression->Iex.Unop.arg)), operation);
    }
    case Iex_Binop: {
        IRExpr *right = flatten(expression->Iex.Binop.arg2);
        IRExpr *left = flatten(expression->Iex.Binop.arg1);
        IROp operation = expression->Iex.Binop.op;
        return operate(IRExpr_Binop(operation, left, right), operation);
    }
    case Iex_ITE:
        return choose(expression);
    case Iex_CCall:
        return call(expression);
    default:
        return fail();
    }
}

static void add_visible(IRStmt *statement)
{
    addStmtToIRSB(pass.out, statement);
    pass.first_unseen = pass.out->stmts_used;
}

/* Valgrind drops an exit that is never taken before it looks for needless writes. */
static void add_exit(const IRStmt *exit)
{
    IRExpr *guard = flatten(exit->Ist.Exit.guard);
    pass.has_failed |= guard->tag == Iex_Const;
    add_visible(IRStmt_Exit(guard, exit->Ist.Exit.jk, exit->Ist.Exit.dst, exit->Ist.Exit.offsIP));
}

static void add_statement(IRStmt *statement)
{
    pass.load_count = 0;
    if (statement->tag == Ist_NoOp || statement->tag == Ist_IMark) {
        addStmtToIRSB(pass.out, statement);
    } else if (statement->tag == Ist_WrTmp) {
        pass.values[statement->Ist.WrTmp.tmp] = flatten(statement->Ist.WrTmp.data);
    } else if (statement->tag == Ist_Put) {
        put(statement->Ist.Put.offset, flatten(statement->Ist.Put.data));
    } else if (statement->tag == Ist_Store) {
        IRExpr *address = flatten(statement->Ist.Store.addr);
        IRExpr *data = flatten(statement->Ist.Store.data);
        addStmtToIRSB(pass.out, IRStmt_Store(statement->Ist.Store.end, address, data));
    } else if (statement->tag == Ist_Exit) {
        add_exit(statement);
    } else if (statement->tag == Ist_AbiHint) {
        IRExpr *base = flatten(statement->Ist.AbiHint.base);
        IRExpr *next = flatten(statement->Ist.AbiHint.nia);
        add_visible(IRStmt_AbiHint(base, statement->Ist.AbiHint.len, next));
    } else {
        fail();
    }
}

static void close_gaps(IRSB *out)
{
    Int count = 0;
    for (Int i = 0; i < out->stmts_used; i++)
        count += (out->stmts[count] = out->stmts[i]) != NULL;
    out->stmts_used = count;
}

static bool has_usual_settings(void)
{
    return VG_(clo_vex_control).iropt_level > 0 &&
           VG_(clo_vex_control).iropt_register_updates_default == VexRegUpdSpAtMemAccess &&
           VG_(clo_px_file_backed) == VexRegUpdSpAtMemAccess;
}

WRAPPER(IRSB *, do_minimal_initial_iropt_BB, (IRSB * in))
{
    zero_bytes(&pass, sizeof pass);
    pass.has_failed = !has_usual_settings();
    pass.out = emptyIRSB();
    pass.values = LibVEX_Alloc((size_t)in->tyenv->types_used * sizeof(IRExpr *));
    for (Int i = 0; i < in->stmts_used && !pass.has_failed; i++)
        add_statement(in->stmts[i]);
    if (!pass.has_failed)
        pass.out->next = flatten(in->next);
    if (pass.has_failed)
        return __real_do_minimal_initial_iropt_BB(in);
    pass.out->jumpkind = in->jumpkind;
    pass.out->offsIP = in->offsIP;
    close_gaps(pass.out);
    return pass.out;
}

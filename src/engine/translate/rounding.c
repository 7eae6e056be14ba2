#include "engine/translate/rounding.h"

#include "engine/core/guest.h"
#include "engine/translate/expressions.h"

static bool is_followed;

bool rounding_is_followed(void)
{
    return is_followed;
}

#ifdef VGA_amd64

enum {
    NO_MODE = -1,
    SSE_MODE = GUEST_OFFSET(guest_SSEROUND),
    X87_MODE = GUEST_OFFSET(guest_FPROUND)
};

static void start_following(void)
{
    is_followed = true;
}

/*
 * Valgrind has an exit for its warnings after each instruction that sets the mode. Conversions set
 * that of the x87 alone all the time, so only that of SSE counts. From then on the block always
 * ends there, as valgrind's optimiser merges equal operations whatever their modes.
 */
IRStmt *rounding_exit_after(IRSB *out, const IRStmt *exit)
{
    if (exit->Ist.Exit.jk != Ijk_EmWarn)
        return NULL;
    if (is_followed)
        return IRStmt_Exit(IRExpr_Const(IRConst_U1(True)), Ijk_Boring, exit->Ist.Exit.dst,
                           GUEST_PC);
    IRExpr *guard = ir_assign(out, Ity_I1, IRExpr_Binop(Iop_CmpNE64, ir_get(SSE_MODE), ir_word(0)));
    addStmtToIRSB(out, IRStmt_Dirty(ir_call_if(guard, start_following)));
    addStmtToIRSB(out, IRStmt_Put(GUEST_OFFSET(guest_CMSTART), ir_word(0)));
    addStmtToIRSB(out, IRStmt_Put(GUEST_OFFSET(guest_CMLEN), ir_word(~(Addr)0)));
    return IRStmt_Exit(guard, Ijk_InvalICache, exit->Ist.Exit.dst, GUEST_PC);
}

#define ARITHMETIC(type) Iop_Add##type, Iop_Sub##type, Iop_Mul##type, Iop_Div##type, Iop_Sqrt##type

/* The register that has the operation's mode, or NO_MODE. */
static int find_mode(IROp operation)
{
    static const IROp of_x87[] = {ARITHMETIC(F64)};
    static const IROp of_sse[] = {ARITHMETIC(32F0x4), ARITHMETIC(32Fx4), ARITHMETIC(32Fx8),
                                  ARITHMETIC(64F0x2), ARITHMETIC(64Fx2), ARITHMETIC(64Fx4),
                                  Iop_MAddF32,        Iop_MAddF64};
    for (size_t i = 0; i < COUNT_OF(of_x87); i++)
        if (operation == of_x87[i])
            return X87_MODE;
    for (size_t i = 0; i < COUNT_OF(of_sse); i++)
        if (operation == of_sse[i])
            return SSE_MODE;
    return NO_MODE;
}

static void set_mode(Addr mode)
{
    enum { USUAL_CONTROL = 0x1f80, MODE_SHIFT = 13 };
    const uint32_t control = USUAL_CONTROL | (uint32_t)(mode % 4) << MODE_SHIFT;
    __asm__ volatile("ldmxcsr %0" : : "m"(control));
}

/* Valgrind's own code for these is exact only when it rounds to the nearest. */
#define FUSED_BY_PROCESSOR(name, type, suffix)                                                     \
    WRAPPER(void, name, (__typeof__(type) *result, const type *a, const type *b, const type *c))   \
    {                                                                                              \
        __asm__("vmov" suffix " %1, %%xmm0; vmov" suffix " %3, %%xmm1;"                            \
                "vfmadd231" suffix " %2, %%xmm0, %%xmm1; vmov" suffix " %%xmm1, %0"                \
                : "=m"(*result)                                                                    \
                : "m"(*a), "m"(*b), "m"(*c));                                                      \
    }
FUSED_BY_PROCESSOR(h_generic_calc_MAddF32, uint32_t, "ss")
FUSED_BY_PROCESSOR(h_generic_calc_MAddF64, uint64_t, "sd")

/* Down is 1, and up is 2. */
static void set_opposite_mode(Addr mode)
{
    set_mode((mode & 1) << 1 | (mode & 2) >> 1);
}

static void add_mode(IRSB *out, void (*set)(Addr), IRExpr *mode)
{
    addStmtToIRSB(out, IRStmt_Dirty(unsafeIRDirty_0_N(0, "rounding", (void *)(Addr)set,
                                                      mkIRExprVec_1(mode))));
}

/* Valgrind's compiler would otherwise put a value's computation off until it is used. */
static void compute_now(IRSB *out, IRExpr *value)
{
    if (value && value->tag == Iex_RdTmp)
        addStmtToIRSB(out, IRStmt_Put(SHADOW_UNREAD, value));
}

typedef struct {
    IROp operation;
    IRExpr *operands[3]; /* NULL after the last */
} Arithmetic;

static Arithmetic read_arithmetic(const IRExpr *value)
{
    switch (value->tag) {
    case Iex_Unop:
        return (Arithmetic){value->Iex.Unop.op, {value->Iex.Unop.arg}};
    case Iex_Binop:
        return (Arithmetic){value->Iex.Binop.op, {value->Iex.Binop.arg1, value->Iex.Binop.arg2}};
    case Iex_Triop: {
        const IRTriop *three = value->Iex.Triop.details;
        return (Arithmetic){three->op, {three->arg2, three->arg3}};
    }
    case Iex_Qop: {
        const IRQop *four = value->Iex.Qop.details;
        return (Arithmetic){four->op, {four->arg2, four->arg3, four->arg4}};
    }
    default:
        return (Arithmetic){Iop_INVALID, {NULL}};
    }
}

/* Valgrind computes a fused -a * b + c as the negative of a * b - c. */
static bool is_negated(const IRSB *in, Int index)
{
    IRExpr *result = IRExpr_RdTmp(in->stmts[index]->Ist.WrTmp.tmp);
    while (++index < in->stmts_used && in->stmts[index]->tag != Ist_IMark) {
        if (in->stmts[index]->tag != Ist_WrTmp)
            continue;
        Arithmetic later = read_arithmetic(in->stmts[index]->Ist.WrTmp.data);
        if ((later.operation == Iop_NegF32 || later.operation == Iop_NegF64) &&
            eqIRAtom(later.operands[0], result))
            return true;
    }
    return false;
}

bool rounding_add_statement(IRSB *out, const IRSB *in, Int index)
{
    IRStmt *statement = in->stmts[index];
    if (!is_followed || statement->tag != Ist_WrTmp)
        return false;
    Arithmetic arithmetic = read_arithmetic(statement->Ist.WrTmp.data);
    int mode = find_mode(arithmetic.operation);
    if (mode == NO_MODE)
        return false;
    for (size_t i = 0; i < COUNT_OF(arithmetic.operands); i++)
        compute_now(out, arithmetic.operands[i]);
    add_mode(out, is_negated(in, index) ? set_opposite_mode : set_mode, ir_get(mode));
    addStmtToIRSB(out, statement);
    compute_now(out, IRExpr_RdTmp(statement->Ist.WrTmp.tmp));
    add_mode(out, set_mode, ir_word(0));
    return true;
}

#else

/* On Arm, valgrind follows the mode by itself. */
IRStmt *rounding_exit_after(IRSB *out UNUSED, const IRStmt *exit UNUSED)
{
    return NULL;
}

bool rounding_add_statement(IRSB *out UNUSED, const IRSB *in UNUSED, Int index UNUSED)
{
    return false;
}

#endif

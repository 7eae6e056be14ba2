#include "engine/instrument.h"

#include "engine/block.h"
#include "engine/call_stack.h"
#include "engine/hooks.h"
#include "engine/long_double.h"
#include "engine/profile.h"
#include "engine/x86.h"

/* Leaves room to add a size to an offset, and still encode it in 32 bits. */
enum { OFFSET_LIMIT = 1 << 30 };

/* A temporary's value, as another temporary plus a constant. */
typedef struct {
    IRTemp base; /* IRTemp_INVALID for a constant */
    Addr offset;
} Sum;

typedef struct {
    IRSB *out;
    Sum *sums; /* by temporary */
    Addr instruction;
    uint32_t length;
    Addr fetched_line;
    Stretch stretch;
    IRExpr *read_address; /* of the last event, if that was a read */
    int read_size;
    IRExpr *unsaved_rip;        /* or NULL */
    Addr flags_operation;       /* that this instruction has set, or 0 */
    Check *open_check;          /* that the next access may join, or NULL */
    IRTemp stack_pointer;       /* as the block found it */
    bool has_set_stack_pointer; /* to something other than that plus a constant */
    bool may_have_set_php_frame;
} Scan;

Block block;
static bool is_counting = true;

void instrument_enable(bool is_enabled)
{
    if (is_enabled != is_counting)
        VG_(discard_translations)(0, ~(ULong)0, ENGINE_NAME);
    is_counting = is_enabled;
}

bool instrument_is_enabled(void)
{
    return is_counting;
}

static size_t next_index(size_t *count)
{
    tl_assert(*count < BLOCK_ITEM_LIMIT);
    return (*count)++;
}

static IRExpr *constant(Addr value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static IRExpr *assign(Scan *scan, IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(scan->out->tyenv, type);
    addStmtToIRSB(scan->out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static Sum sum_of(const Scan *scan, const IRExpr *atom)
{
    return atom->tag == Iex_Const ? (Sum){IRTemp_INVALID, atom->Iex.Const.con->Ico.U64}
                                  : scan->sums[atom->Iex.RdTmp.tmp];
}

static void note_sum(Scan *scan, IRTemp temporary, const IRExpr *value)
{
    if (value->tag != Iex_Binop || value->Iex.Binop.arg2->tag != Iex_Const ||
        (value->Iex.Binop.op != Iop_Add64 && value->Iex.Binop.op != Iop_Sub64))
        return;
    Sum sum = sum_of(scan, value->Iex.Binop.arg1);
    Addr term = value->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
    sum.offset += value->Iex.Binop.op == Iop_Add64 ? term : -term;
    if (sum.offset + OFFSET_LIMIT < 2 * (Addr)OFFSET_LIMIT)
        scan->sums[temporary] = sum;
}

static void add_event(StaticCosts *costs, EngineEvent event, uint16_t offset)
{
    costs->offset = offset;
    ++*(event == EVENT_IR ? &costs->fetches : event == EVENT_DR ? &costs->reads : &costs->writes);
}

static void count_event(const Scan *scan, Stretch *stretch, EngineEvent event)
{
    uint16_t offset = (uint16_t)(scan->instruction - block.address);
    bool is_listed = stretch->count > 0 && stretch->sum.offset == offset;
    add_event(&stretch->sum, event, offset);
    if (profile_kind != PROFILE_OF_CODE)
        return;
    if (!is_listed) {
        size_t index = next_index(&block.instruction_count);
        block.instructions[index] = (StaticCosts){0};
        if (stretch->count++ == 0)
            stretch->first = (uint16_t)index;
    }
    add_event(&block.instructions[block.instruction_count - 1], event, offset);
}

static Check *add_check(Scan *scan, FirstLevel *cache, IRTemp base, Access access)
{
    size_t index = next_index(&block.check_count);
    block.checks[index] = (Check){.cache = cache,
                                  .base = base,
                                  .low = access.offset,
                                  .high = access.offset + access.size - 1,
                                  .first = block.access_count,
                                  .count = 1};
    block.accesses[next_index(&block.access_count)] = access;
    addStmtToIRSB(scan->out, IRStmt_Put(CHECK_OFFSET + 8 * (Int)index,
                                        base == IRTemp_INVALID ? constant(0) : IRExpr_RdTmp(base)));
    scan->open_check = NULL;
    return &block.checks[index];
}

/* The order of uses within a Check is lost, which is harmless while its lines are in two sets. */
static bool join_check(Check *check, IRTemp base, Access access)
{
    if (!check || check->base != base || options.data.sets == 1)
        return false;
    Addr high = access.offset + access.size - 1;
    Addr low = (int64_t)(access.offset - check->low) < 0 ? access.offset : check->low;
    high = (int64_t)(high - check->high) > 0 ? high : check->high;
    if ((high - low) >> options.data.line_bits != 0)
        return false;
    check->low = low;
    check->high = high;
    check->count++;
    block.accesses[next_index(&block.access_count)] = access;
    return true;
}

/* A fetch from the line just fetched is a hit that changes nothing. */
static void fetch(Scan *scan, Addr address, uint32_t length)
{
    scan->instruction = address;
    scan->length = MAX(length, 1);
    scan->flags_operation = 0;
    scan->read_address = NULL;
    count_event(scan, &scan->stretch, EVENT_IR);
    uint32_t line_bits = options.instructions.line_bits;
    Addr last_line = (address + scan->length - 1) >> line_bits;
    bool starts_in_fetched = address >> line_bits == scan->fetched_line;
    if (starts_in_fetched && last_line == scan->fetched_line)
        return;
    Check *check = add_check(scan, &instruction_cache, IRTemp_INVALID,
                             (Access){address, address, (uint8_t)scan->length, EVENT_IR});
    if (starts_in_fetched)
        check->low = check->high;
    scan->fetched_line = last_line;
}

/* A signal handler sees this after a fault. Only then, and in a helper, does it matter. */
static void save_rip(Scan *scan)
{
    if (scan->unsaved_rip)
        addStmtToIRSB(scan->out, IRStmt_Put(GUEST_OFFSET(guest_RIP), scan->unsaved_rip));
    scan->unsaved_rip = NULL;
}

/* A write to what the instruction has just read is not counted. */
static void access_data(Scan *scan, EngineEvent event, IRExpr *address, int size)
{
    save_rip(scan);
    bool modifies = event == EVENT_DW && scan->read_address && scan->read_size == size &&
                    eqIRAtom(scan->read_address, address);
    scan->read_address = event == EVENT_DR ? address : NULL;
    scan->read_size = size;
    if (modifies)
        return;
    count_event(scan, &scan->stretch, event);
    Sum sum = sum_of(scan, address);
    Access access = {sum.offset, scan->instruction, (uint8_t)size, event};
    if (!join_check(scan->open_check, sum.base, access))
        scan->open_check = add_check(scan, &data_cache, sum.base, access);
}

static void end_stretch(Scan *scan)
{
    scan->stretch = (Stretch){.sum.offset = (uint16_t)(scan->instruction - block.address)};
    scan->read_address = NULL;
    scan->open_check = NULL;
}

static void access_if(Scan *scan, IRExpr *guard, EngineEvent event, IRExpr *address, IRType type)
{
    save_rip(scan);
    addStmtToIRSB(scan->out,
                  IRStmt_Put(GUARD_OFFSET, assign(scan, Ity_I8, IRExpr_Unop(Iop_1Uto8, guard))));
    Sum sum = sum_of(scan, address);
    Check *check =
        add_check(scan, &data_cache, sum.base,
                  (Access){sum.offset, scan->instruction, (uint8_t)sizeofIRType(type), event});
    check->is_guarded = true;
    add_event(&check->stretch.sum, event, (uint16_t)(scan->instruction - block.address));
    scan->read_address = NULL;
}

/* An access by a helper is cut to the shortest line, so that it straddles two at most. */
static void access_in_helper(Scan *scan, const IRDirty *helper)
{
    uint32_t line_bits = MIN(options.last_level.line_bits,
                             MIN(options.data.line_bits, options.instructions.line_bits));
    int size = MIN(helper->mSize, 1 << line_bits);
    tl_assert(size <= UINT8_MAX);
    save_rip(scan);
    if (helper->mFx == Ifx_Read || helper->mFx == Ifx_Modify)
        access_data(scan, EVENT_DR, helper->mAddr, size);
    if (helper->mFx == Ifx_Write || helper->mFx == Ifx_Modify)
        access_data(scan, EVENT_DW, helper->mAddr, size);
}

static void add_exit(Scan *scan, BranchKind branch, Addr target)
{
    scan->stretch.branch = (uint8_t)branch;
    PhpCheck check = profile_kind != PROFILE_OF_PHP || !is_counting
                         ? PHP_CHECK_NONE
                         : php_follow_choose_check(scan->instruction, branch == BRANCH_INDIRECT,
                                                   (Transfer)scan->stretch.transfer,
                                                   scan->may_have_set_php_frame);
    block.exits[next_index(&block.exit_count)] = (Exit){
        scan->stretch, target, target >> options.instructions.line_bits == scan->fetched_line,
        scan->instruction + scan->length, check};
    end_stretch(scan);
}

/* The optimiser may have inverted a branch, so that it leaves for the next instruction. */
static void add_side_exit(Scan *scan, const IRStmt *exit)
{
    IRJumpKind kind = exit->Ist.Exit.jk;
    Addr target = exit->Ist.Exit.dst->Ico.U64;
    BranchKind outcome =
        target == scan->instruction + scan->length ? BRANCH_NOT_TAKEN : BRANCH_TAKEN;
    bool is_branch = kind == Ijk_Boring || kind == Ijk_Call || kind == Ijk_Ret;
    add_exit(scan, is_branch ? outcome : BRANCH_NONE, target);
}

static int size_of(const Scan *scan, IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(scan->out->tyenv, value));
}

static bool is_division(const IRExpr *value)
{
    return value->tag == Iex_Binop && value->Iex.Binop.op >= Iop_DivU32 &&
           value->Iex.Binop.op <= Iop_ModS128;
}

static void scan_assignment(Scan *scan, IRTemp temporary, IRExpr *value)
{
    long_double_instrument(scan->out, value);
    note_sum(scan, temporary, value);
    if (value->tag == Iex_Get && value->Iex.Get.offset == GUEST_OFFSET(guest_RSP))
        scan->stack_pointer = temporary;
    if (value->tag == Iex_Load)
        access_data(scan, EVENT_DR, value->Iex.Load.addr, size_of(scan, value));
    else if (is_division(value) ||
             (value->tag == Iex_Get && value->Iex.Get.offset == GUEST_OFFSET(guest_RIP)))
        save_rip(scan);
}

static void scan_statement(Scan *scan, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_IMark:
        fetch(scan, statement->Ist.IMark.addr, statement->Ist.IMark.len);
        break;
    case Ist_WrTmp:
        scan_assignment(scan, statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data);
        break;
    case Ist_Store:
        access_data(scan, EVENT_DW, statement->Ist.Store.addr,
                    size_of(scan, statement->Ist.Store.data));
        scan->may_have_set_php_frame |=
            php_follow_may_be_frame_pointer(sum_of(scan, statement->Ist.Store.addr).offset);
        break;
    case Ist_Put:
        scan->has_set_stack_pointer |=
            statement->Ist.Put.offset == GUEST_OFFSET(guest_RSP) &&
            sum_of(scan, statement->Ist.Put.data).base != scan->stack_pointer;
        break;
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        access_if(scan, store->guard, EVENT_DW, store->addr,
                  typeOfIRExpr(scan->out->tyenv, store->data));
        break;
    }
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType widened = Ity_INVALID;
        IRType loaded = Ity_INVALID;
        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        access_if(scan, load->guard, EVENT_DR, load->addr, loaded);
        break;
    }
    case Ist_Dirty:
        access_in_helper(scan, statement->Ist.Dirty.details);
        break;
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        int size = size_of(scan, swap->dataLo) * (swap->dataHi ? 2 : 1);
        access_data(scan, EVENT_DR, swap->addr, size);
        access_data(scan, EVENT_DW, swap->addr, size);
        break;
    }
    case Ist_Exit:
        add_side_exit(scan, statement);
        break;
    default:
        break;
    }
}

/*
 * Valgrind keeps the flags as an operation and three operands, and stores 0 in those that the
 * operation does not have. These are its numbers for the commonest, in four sizes each.
 */
static bool is_unused_operand(Scan *scan, const IRStmt *put)
{
    enum { ADD = 1, ADD_WITH_CARRY = 9, LOGIC = 17, INCREMENT = 21 };
    const IRExpr *value = put->Ist.Put.data;
    int offset = put->Ist.Put.offset;
    if (offset == GUEST_OFFSET(guest_CC_OP))
        scan->flags_operation = value->tag == Iex_Const ? value->Iex.Const.con->Ico.U64 : 0;
    bool is_logic = scan->flags_operation >= LOGIC && scan->flags_operation < INCREMENT;
    bool is_sum = scan->flags_operation >= ADD && scan->flags_operation < ADD_WITH_CARRY;
    return (offset == GUEST_OFFSET(guest_CC_DEP2) && is_logic) ||
           (offset == GUEST_OFFSET(guest_CC_NDEP) && (is_logic || is_sum));
}

static void call_hook(Scan *scan, Hook *hook)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "hook", (void *)(Addr)hook, mkIRExprVec_1(IRExpr_GSPTR()));
    call->nFxState = 1;
    call->fxState[0].fx = Ifx_Modify;
    call->fxState[0].offset = GUEST_OFFSET(guest_RAX);
    call->fxState[0].size = GUEST_OFFSET(guest_CC_OP) - GUEST_OFFSET(guest_RAX);
    call->fxState[0].nRepeats = call->fxState[0].repeatLen = 0;
    addStmtToIRSB(scan->out, IRStmt_Dirty(call));
}

static void start_block(Scan *scan, const VgCallbackClosure *closure, const IRSB *in)
{
    block.address = closure->readdr;
    block.entry = closure->nraddr;
    block.access_count = block.check_count = block.exit_count = block.instruction_count = 0;
    block.can_be_kept = in->jumpkind != Ijk_NoDecode;
    *scan = (Scan){.out = deepCopyIRSBExceptStmts(in),
                   .sums = LibVEX_Alloc((size_t)in->tyenv->types_used * sizeof(Sum)),
                   .instruction = block.address,
                   .fetched_line = ~(Addr)0,
                   .stack_pointer = IRTemp_INVALID,
                   .unsaved_rip = constant(block.entry)};
    for (IRTemp temporary = 0; temporary < (IRTemp)in->tyenv->types_used; temporary++)
        scan->sums[temporary] = (Sum){temporary, 0};
}

static Transfer find_transfer(const Scan *scan, IRJumpKind kind, Addr target)
{
    if (kind == Ijk_Call || kind == Ijk_NoRedir)
        return TRANSFER_CALL;
    if (kind == Ijk_Ret)
        return TRANSFER_RETURN;
    if (kind != Ijk_Boring || scan->stretch.sum.fetches == 0)
        return TRANSFER_NONE;
    if (target != 0)
        return x86_fits_32_bits(target - block.address) ? TRANSFER_JUMP : TRANSFER_NONE;
    return scan->has_set_stack_pointer         ? TRANSFER_UNWIND
           : call_stack_is_stub(block.address) ? TRANSFER_NONE
                                               : TRANSFER_INDIRECT_JUMP;
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout UNUSED,
                 const VexGuestExtents *extents UNUSED, const VexArchInfo *host UNUSED,
                 IRType guest_word UNUSED, IRType host_word UNUSED)
{
    Scan scan;
    start_block(&scan, closure, in);
    Hook *hook = hooks_find(block.address);
    bool has_begun = false; /* before that, valgrind checks whether the code has changed */
    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_IMark && !has_begun && hook)
            call_hook(&scan, hook);
        has_begun |= statement->tag == Ist_IMark;
        if (has_begun && is_counting)
            scan_statement(&scan, statement);
        else if (statement->tag == Ist_Exit)
            add_exit(&scan, BRANCH_NONE, statement->Ist.Exit.dst->Ico.U64);
        else
            save_rip(&scan);
        if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_OFFSET(guest_RIP))
            scan.unsaved_rip = statement->Ist.Put.data;
        else if (statement->tag != Ist_Put || !is_counting || !is_unused_operand(&scan, statement))
            addStmtToIRSB(scan.out, statement);
    }
    /* A return is no indirect branch, as it is taken to be always predicted. */
    bool is_constant = in->next->tag == Iex_Const;
    bool is_branch =
        is_counting && !is_constant && (in->jumpkind == Ijk_Boring || in->jumpkind == Ijk_Call);
    Addr target = is_constant ? in->next->Iex.Const.con->Ico.U64 : 0;
    if (profile_kind != PROFILE_NONE && is_counting)
        scan.stretch.transfer = (uint8_t)find_transfer(&scan, in->jumpkind, target);
    scan.stretch.target = (int32_t)(target - block.address);
    add_exit(&scan, is_branch ? BRANCH_INDIRECT : BRANCH_NONE, target);
    return scan.out;
}

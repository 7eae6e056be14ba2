#include "engine/translate/instrument.h"

#include "engine/core/hooks.h"
#include "engine/core/options.h"
#include "engine/profile/profile.h"
#include "engine/translate/backend.h"
#include "engine/translate/block_time.h"
#include "engine/translate/data_calls.h"
#include "engine/translate/expressions.h"
#include "engine/translate/linked_accesses.h"
#include "engine/translate/long_double.h"
#include "engine/translate/rounding.h"
#include "engine/translate/transfers.h"

typedef struct {
    const IRSB *in;
    IRSB *out;
    const Sum *sums;
    const StatementTime *time; /* of the statement that is being scanned */
    Addr instruction;
    uint16_t length;
    Addr fetched_line;
    Stretch stretch;
    IRExpr *read_address; /* of the last event, if that was a read */
    int read_size;
    unsigned stores; /* as the follower classifies them */
    bool repeats;    /* the instruction is a step of one that works through a string */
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

static uint16_t offset_of_instruction(const Scan *scan)
{
    return (uint16_t)(scan->instruction - block.address);
}

static void add_costs(StaticCosts *costs, StaticCosts more)
{
    costs->offset = more.offset;
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
        costs->accesses[kind] += more.accesses[kind];
    costs->ticks += more.ticks;
    costs->allocations += more.allocations;
}

static StaticCosts costs_of_access(const Scan *scan, AccessKind kind)
{
    StaticCosts costs = {.offset = offset_of_instruction(scan)};
    costs.accesses[kind] = 1;
    return costs;
}

static void count(Scan *scan, StaticCosts costs)
{
    Stretch *stretch = &scan->stretch;
    bool is_listed = stretch->count > 0 && stretch->sum.offset == costs.offset;
    add_costs(&stretch->sum, costs);
    if (profile_kind != PROFILE_OF_CODE)
        return;
    if (!is_listed) {
        size_t index = block_next_index(&block.instruction_count);
        block.instructions[index] = (StaticCosts){0};
        if (stretch->count++ == 0)
            stretch->first = (uint16_t)index;
    }
    add_costs(&block.instructions[block.instruction_count - 1], costs);
}

static Access describe_access(const Scan *scan, AccessKind kind, IRExpr *address, int size)
{
    return (Access){kind,
                    scan->instruction,
                    address,
                    sum_of(scan->sums, address),
                    .size = (uint8_t)size,
                    .wait = scan->time->wait};
}

/* A fetch from the line just fetched is a hit that changes nothing. */
static void fetch(Scan *scan, Addr address, uint32_t length)
{
    scan->instruction = address;
    scan->length = (uint16_t)MAX(length, 1);
    scan->read_address = NULL;
    scan->repeats = guest_string_step_size((const uint8_t *)address, length) > 0;
    StaticCosts costs = costs_of_access(scan, ACCESS_FETCH);
    costs.ticks = scan->time->ticks;
    count(scan, costs);
    uint32_t line_bits = options.instructions.line_bits;
    Addr last_line = (address + scan->length - 1) >> line_bits;
    bool starts_in_fetched = address >> line_bits == scan->fetched_line;
    if (starts_in_fetched && last_line == scan->fetched_line)
        return;
    Access access = describe_access(scan, ACCESS_FETCH, mkIRExpr_HWord(address), scan->length);
    access.known_size = starts_in_fetched ? (uint8_t)((last_line << line_bits) - address) : 0;
    backend->add_access(scan->out, &access);
    scan->fetched_line = last_line;
}

/* A write to what the instruction has just read is not counted. It is always a hit. */
static void access_data(Scan *scan, AccessKind kind, IRExpr *address, int size)
{
    bool modifies = kind == ACCESS_WRITE && scan->read_address && scan->read_size == size &&
                    eqIRAtom(scan->read_address, address);
    scan->read_address = kind == ACCESS_READ ? address : NULL;
    scan->read_size = size;
    if (modifies && !options.wants_data)
        return;
    if (!modifies)
        count(scan, costs_of_access(scan, kind));
    Access access = describe_access(scan, kind, address, size);
    backend->add_access(scan->out, &access);
}

static void access_if(Scan *scan, IRExpr *guard, AccessKind kind, IRExpr *address, int size)
{
    Access access = describe_access(scan, kind, address, size);
    access.guard = guard;
    access.stretch.sum = costs_of_access(scan, kind);
    backend->add_access(scan->out, &access);
    scan->read_address = NULL;
}

/* An access by a helper is cut to the shortest line, so that it straddles two at most. */
static void access_in_helper(Scan *scan, const IRDirty *helper)
{
    uint32_t line_bits = MIN(options.last_level.line_bits,
                             MIN(options.data.line_bits, options.instructions.line_bits));
    int size = MIN(helper->mSize, 1 << line_bits);
    tl_assert(size <= UINT8_MAX);
    if (helper->mFx == Ifx_Read || helper->mFx == Ifx_Modify)
        access_data(scan, ACCESS_READ, helper->mAddr, size);
    if (helper->mFx == Ifx_Write || helper->mFx == Ifx_Modify)
        access_data(scan, ACCESS_WRITE, helper->mAddr, size);
}

static int size_of(const Scan *scan, const IRExpr *value)
{
    return sizeofIRType(ir_type_of(scan->in->tyenv, value));
}

static void scan_guarded_load(Scan *scan, const IRLoadG *load)
{
    IRType widened = Ity_INVALID;
    IRType loaded = Ity_INVALID;
    typeOfIRLoadGOp(load->cvt, &widened, &loaded);
    access_if(scan, load->guard, ACCESS_READ, load->addr, sizeofIRType(loaded));
}

static void note_store(Scan *scan, IRExpr *address, bool is_atomic)
{
    if (profile_follower)
        scan->stores |=
            profile_follower->classify_store(sum_of(scan->sums, address).offset, is_atomic);
}

static void scan_swap(Scan *scan, const IRCAS *swap)
{
    note_store(scan, swap->addr, true);
    int size = size_of(scan, swap->dataLo) * (swap->dataHi ? 2 : 1);
    access_data(scan, ACCESS_READ, swap->addr, size);
    access_data(scan, ACCESS_WRITE, swap->addr, size);
}

/* A load-linked or a store-conditional. The store counts even if it fails. */
static void scan_linked_access(Scan *scan, const IRStmt *statement)
{
    const IRExpr *stored = statement->Ist.LLSC.storedata;
    IRType loaded = typeOfIRTemp(scan->in->tyenv, statement->Ist.LLSC.result);
    if (stored)
        note_store(scan, statement->Ist.LLSC.addr, true);
    access_data(scan, stored ? ACCESS_WRITE : ACCESS_READ, statement->Ist.LLSC.addr,
                stored ? size_of(scan, stored) : sizeofIRType(loaded));
    scan->read_address = NULL;
}

static void scan_statement(Scan *scan, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_IMark:
        fetch(scan, statement->Ist.IMark.addr, statement->Ist.IMark.len);
        break;
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        long_double_instrument(scan->out, value);
        if (value->tag == Iex_Load)
            access_data(scan, ACCESS_READ, value->Iex.Load.addr, size_of(scan, value));
        break;
    }
    case Ist_Store:
        access_data(scan, ACCESS_WRITE, statement->Ist.Store.addr,
                    size_of(scan, statement->Ist.Store.data));
        note_store(scan, statement->Ist.Store.addr, false);
        break;
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        access_if(scan, store->guard, ACCESS_WRITE, store->addr, size_of(scan, store->data));
        break;
    }
    case Ist_LoadG:
        scan_guarded_load(scan, statement->Ist.LoadG.details);
        break;
    case Ist_Dirty:
        access_in_helper(scan, statement->Ist.Dirty.details);
        break;
    case Ist_CAS:
        scan_swap(scan, statement->Ist.CAS.details);
        break;
    case Ist_LLSC:
        scan_linked_access(scan, statement);
        break;
    default:
        break;
    }
}

static StackChecks choose_stack_checks(const Scan *scan)
{
    if (!profile_follower || !is_counting)
        return (StackChecks){0};
    bool is_indirect = scan->stretch.branch == BRANCH_INDIRECT;
    return profile_follower->choose_checks(
        &(ExitFacts){scan->instruction, scan->stretch.transfer, is_indirect, scan->stores,
                     is_indirect && transfers_go_through(scan->in, scan->sums,
                                                         profile_follower->opcode_register)});
}

/* At the first instruction of an allocator. */
static void count_allocation(Scan *scan)
{
    AllocatorRule rule = allocator_rules[block.allocator];
    StaticCosts costs = {.allocations = 1};
    if (block.allocator == ALLOCATES_UNCOUNTED)
        return;
    if (block.allocator == ALLOCATES) {
        count(scan, costs);
        return;
    }
    IRExpr *above_least = ir_offset(ir_get(guest_arguments[rule.argument]), -(int64_t)rule.least);
    IRExpr *guard =
        ir_assign(scan->out, Ity_I1,
                  IRExpr_Binop(Iop_CmpLE64U, above_least, ir_word(rule.most - rule.least)));
    Access access = describe_access(scan, ACCESS_READ, ir_word(0), 0);
    access.guard = guard;
    access.stretch.sum = costs;
    backend->add_access(scan->out, &access);
}

static uint16_t ticks_of_exit(const Scan *scan, BranchKind branch, const IRExpr *target,
                              bool is_last)
{
    if (scan->repeats)
        return branch == BRANCH_NOT_TAKEN ? STRING_START_TICKS : 0;
    if (is_last && (target->tag != Iex_Const || transfers_is_call(scan->in)))
        return FAR_BRANCH_TICKS;
    bool goes_on = target->tag == Iex_Const &&
                   target->Iex.Const.con->Ico.U64 == scan->instruction + scan->length;
    bool is_taken = branch == BRANCH_NONE ? !goes_on : branch != BRANCH_NOT_TAKEN;
    return is_taken ? TAKEN_BRANCH_TICKS : 0;
}

/* A side exit that is no branch is for a fault, and costs nothing. */
static void add_exit_ticks(Scan *scan, const IRExpr *target, bool is_side_exit)
{
    Stretch *stretch = &scan->stretch;
    stretch->staying_ticks = stretch->sum.ticks;
    if (stretch->branch == BRANCH_NONE &&
        (is_side_exit || stretch->sum.accesses[ACCESS_FETCH] == 0))
        return;
    stretch->staying_ticks +=
        ticks_of_exit(scan, stretch_staying(*stretch).branch, target, !is_side_exit);
    stretch->sum.ticks += ticks_of_exit(scan, stretch->branch, target, !is_side_exit);
}

/* A jump that may lead to another function needs a slot of its own, to find the next context. */
static bool is_tallied(const Scan *scan, Addr target)
{
    return code_function_blurs(block.function, scan->instruction) &&
           (scan->stretch.transfer != TRANSFER_JUMP ||
            (target != block.function.start && code_function_blurs(block.function, target)));
}

static void add_exit(Scan *scan, BranchKind branch, IRExpr *target, IRStmt *side_exit)
{
    Sum sum = sum_of(scan->sums, target);
    scan->stretch.branch = (uint8_t)branch;
    scan->stretch.length = scan->length;
    scan->stretch.is_tallied = is_tallied(scan, sum.offset);
    add_exit_ticks(scan, target, side_exit != NULL);
    Exit exit = {scan->stretch, side_exit ? side_exit->Ist.Exit.guard : NULL, target,
                 target->tag == Iex_Const &&
                     sum.offset >> options.instructions.line_bits == scan->fetched_line,
                 choose_stack_checks(scan)};
    exit.stack_checks.checks[COUNT_OF(exit.stack_checks.checks) - 1] =
        data_calls_at_exit(scan->stretch.transfer);
    backend->add_exit(scan->out, &exit, side_exit);
    scan->stretch = (Stretch){.sum.offset = offset_of_instruction(scan)};
    scan->read_address = NULL;
}

/* The optimiser may have inverted a branch, so that it leaves for the next instruction. */
static void add_side_exit(Scan *scan, IRStmt *exit, bool counts)
{
    IRJumpKind kind = exit->Ist.Exit.jk;
    IRConst *target = exit->Ist.Exit.dst;
    BranchKind outcome =
        target->Ico.U64 == scan->instruction + scan->length ? BRANCH_NOT_TAKEN : BRANCH_TAKEN;
    bool is_branch = counts && (kind == Ijk_Boring || kind == Ijk_Call || kind == Ijk_Ret);
    add_exit(scan, is_branch ? outcome : BRANCH_NONE, IRExpr_Const(target), exit);
}

/* A return is no indirect branch, as it is taken to be always predicted. */
static void add_last_exit(Scan *scan)
{
    const IRSB *in = scan->in;
    bool is_branch = is_counting && in->next->tag != Iex_Const &&
                     (in->jumpkind == Ijk_Boring || in->jumpkind == Ijk_Call);
    /* With no instruction left, this is only the other way of a conditional branch. */
    if (profile_kind != PROFILE_NONE && scan->stretch.sum.accesses[ACCESS_FETCH] > 0)
        scan->stretch.transfer = (uint8_t)transfers_find(in, scan->sums, block.address);
    if (scan->stretch.transfer == TRANSFER_JUMP)
        scan->stretch.target = (int32_t)(sum_of(scan->sums, in->next).offset - block.address);
    add_exit(scan, is_branch ? BRANCH_INDIRECT : BRANCH_NONE, in->next, NULL);
}

static void add_own_statement(Scan *scan, Int index, bool counts)
{
    IRStmt *statement = scan->in->stmts[index];
    if (statement->tag == Ist_Exit) {
        add_side_exit(scan, statement, counts);
        IRStmt *another = rounding_exit_after(scan->out, statement);
        if (another)
            add_side_exit(scan, another, false);
    } else if (!linked_accesses_replace(scan->out, statement) &&
               !rounding_add_statement(scan->out, scan->in, index)) {
        backend->add_statement(scan->out, statement);
    }
}

static void run_hooks(Addr address)
{
    backend->settle(false);
    hooks_run(address);
}

static void add_hook(IRSB *out)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "hooks", (void *)(Addr)run_hooks,
                                      mkIRExprVec_1(mkIRExpr_HWord(block.address)));
    call->nFxState = 1;
    call->fxState[0].fx = Ifx_Modify;
    call->fxState[0].offset = GUEST_FIRST_GENERAL;
    call->fxState[0].size = GUEST_LAST_GENERAL + sizeof(Addr) - GUEST_FIRST_GENERAL;
    call->fxState[0].nRepeats = call->fxState[0].repeatLen = 0;
    backend->add_hook(out, call);
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout UNUSED,
                 const VexGuestExtents *extents UNUSED, const VexArchInfo *host UNUSED,
                 IRType guest_word UNUSED, IRType host_word UNUSED)
{
    block.entry = closure->nraddr;
    block.stretch_count = block.instruction_count = 0;
    block.can_be_kept = in->jumpkind != Ijk_NoDecode;
    Scan scan = {in, deepCopyIRSBExceptStmts(in), sums_find(in), .instruction = block.address,
                 .fetched_line = ~(Addr)0};
    const StatementTime *times = block_time_find(in, scan.sums);
    backend->start_block(scan.out);
    bool has_begun = false; /* before that, valgrind checks whether the code has changed */
    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        bool is_first = statement->tag == Ist_IMark && !has_begun;
        if (is_first && hooks_exist(block.address))
            add_hook(scan.out);
        IRDirty *at_start = is_first ? data_calls_at_start() : NULL;
        if (at_start)
            backend->add_hook(scan.out, at_start);
        has_begun |= is_first;
        scan.time = &times[i];
        if (has_begun && is_counting)
            scan_statement(&scan, statement);
        if (is_first && is_counting && block.allocator != NO_ALLOCATOR)
            count_allocation(&scan);
        add_own_statement(&scan, i, has_begun && is_counting);
        IRDirty *after = data_calls_after(in, scan.sums, statement);
        if (after)
            backend->add_statement(scan.out, IRStmt_Dirty(after));
    }
    add_last_exit(&scan);
    return scan.out;
}

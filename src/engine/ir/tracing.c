#include "engine/ir/tracing.h"

#include "engine/ir/stack_checks.h"
#include "engine/ir/stretch_contexts.h"
#include "engine/profile/profile.h"
#include "engine/sim/last_level.h"
#include "engine/sim/predictor.h"
#include "engine/translate/expressions.h"

/* The next free place at one end of the buffer. */
typedef struct {
    int guest_offset;
    IRExpr *base; /* a temporary, or NULL if the guest's state has yet to be read */
    int64_t offset;
    bool has_moved;      /* since it was last stored */
    size_t record_count; /* which TRACE_RESERVE has room for */
} Pointer;

static Pointer accesses, stretches;
static bool has_room;
static size_t traced_accesses; /* in the stretch so far */

/*
 *     if (stretches - accesses < TRACE_RESERVE) trace_simulate()
 *
 * It comes before the block's first record, where no temporary is alive across the call.
 */
static void make_room(IRSB *out)
{
    IRExpr *room = IRExpr_Binop(Iop_Sub64, ir_get(TRACE_STRETCHES), ir_get(TRACE_ACCESSES));
    IRDirty *call =
        ir_call_if(IRExpr_Binop(Iop_CmpLT64U, room, ir_word(TRACE_RESERVE)), trace_simulate);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    has_room = true;
}

static IRExpr *place_of(IRSB *out, Pointer *pointer, size_t field)
{
    if (!has_room)
        make_room(out);
    if (!pointer->base)
        pointer->base = ir_assign(out, Ity_I64, ir_get(pointer->guest_offset));
    return ir_offset(pointer->base, pointer->offset + (int64_t)field);
}

static void write_field(IRSB *out, Pointer *pointer, size_t field, IRExpr *value)
{
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, place_of(out, pointer, field), value));
}

/* With a guard, the record is written anyway, and the next one takes its place if that is false. */
static void advance(IRSB *out, Pointer *pointer, int64_t size, IRExpr *guard)
{
    block_next_index(&pointer->record_count);
    pointer->has_moved = true;
    if (guard)
        pointer->base = ir_assign(out, Ity_I64,
                                  IRExpr_ITE(guard, ir_offset(pointer->base, size), pointer->base));
    else
        pointer->offset += size;
}

/* A block that faults does not come this far, and so leaves out what it has written. */
static void store_pointer(IRSB *out, Pointer *pointer)
{
    if (pointer->has_moved)
        addStmtToIRSB(out, IRStmt_Put(pointer->guest_offset, place_of(out, pointer, 0)));
    pointer->has_moved = false;
}

/* `record` is 0 for the next free one, or the size of one for the last that was written. */
static void write_facts(IRSB *out, Stretch stretch, size_t record)
{
    const uint16_t *counts = stretch.sum.accesses;
    uint32_t index = predictor_index(block.address + stretch.sum.offset);
    StretchFacts facts = {
        {counts[ACCESS_FETCH], counts[ACCESS_READ] & 0xfffU, counts[ACCESS_WRITE] & 0xfffU,
         stretch.branch,
         stretch.branch == BRANCH_INDIRECT ? (uint16_t)index : predictor_row(index)}};
    write_field(out, &stretches, record + offsetof(TracedStretch, facts), ir_word(facts.word));
    if (profile_kind == PROFILE_OF_CODE)
        write_field(out, &stretches, record + offsetof(TracedStretch, id),
                    ir_word(stretch_id(block.address, block_add_stretch(stretch))));
}

static void write_time(IRSB *out, Stretch stretch)
{
    bool leaves_if_taken = stretch.branch == BRANCH_TAKEN;
    TimeFacts time = {{.long_row = predictor_long_row(block.address + stretch.sum.offset),
                       stretch.sum.allocations}};
    time.ticks[leaves_if_taken] = stretch.sum.ticks;
    time.ticks[!leaves_if_taken] = stretch.staying_ticks;
    write_field(out, &stretches, offsetof(TracedStretch, time), ir_word(time.word));
}

/*
 *     stretches->facts = FACTS
 *     stretches->time = TIME
 *     stretches->id = ID                       in a profile of machine code
 *     stretches->access_count = COUNT          in a profile
 *     stretches->tag = current_tag             in a profile of a script
 *     stretches->target = TARGET               of an indirect branch, or of a return in a profile
 *     stretches->stack_pointer = SP            of a call or return in a profile of machine code
 *     stretches--
 */
static void write_stretch(IRSB *out, Stretch stretch, size_t traced, IRExpr *target, IRExpr *guard)
{
    Transfer transfer = profile_kind == PROFILE_OF_CODE ? stretch.transfer : TRANSFER_NONE;
    bool may_go_up = transfer == TRANSFER_RETURN || transfer == TRANSFER_UNWIND ||
                     (transfer == TRANSFER_INDIRECT_JUMP && GUEST_LINK >= 0);
    write_facts(out, stretch, 0);
    write_time(out, stretch);
    if (profile_kind != PROFILE_NONE)
        write_field(out, &stretches, offsetof(TracedStretch, access_count),
                    IRExpr_Const(IRConst_U32((UInt)traced)));
    if (profile_kind == PROFILE_OF_SCRIPT)
        write_field(out, &stretches, offsetof(TracedStretch, tag),
                    IRExpr_Load(Iend_LE, Ity_I32, ir_word((Addr)&current_tag)));
    if (stretch.branch == BRANCH_INDIRECT || may_go_up)
        write_field(out, &stretches, offsetof(TracedStretch, target), target);
    if (transfer == TRANSFER_CALL || may_go_up)
        write_field(out, &stretches, offsetof(TracedStretch, stack_pointer), ir_get(GUEST_SP));
    advance(out, &stretches, -(int64_t)sizeof(TracedStretch), guard);
}

static void forget_pointers(void)
{
    accesses = (Pointer){.guest_offset = TRACE_ACCESSES};
    stretches = (Pointer){.guest_offset = TRACE_STRETCHES};
    has_room = false;
}

void tracing_start_block(IRSB *out)
{
    forget_pointers();
    traced_accesses = 0;
    if (block.starts_function)
        write_stretch(out, block_describe_entry(), 0, NULL, NULL);
}

/* The buffer is emptied before a hook. */
void tracing_add_hook(IRSB *out, IRDirty *call)
{
    store_pointer(out, &stretches);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    forget_pointers();
}

/*
 *     accesses->address = ADDRESS
 *     accesses->facts = FACTS
 *     accesses++
 */
void tracing_add_access(IRSB *out, const Access *access)
{
    if (access->size == 0) {
        write_stretch(out, access->stretch, 0, NULL, access->guard);
        return;
    }
    uint8_t known_size = access->known_size;
    size_t last_start = trace_line_size(access->kind) - (access->size - known_size);
    Addr more = access->kind == ACCESS_FETCH ? known_size : access->instruction;
    AccessFacts facts = {
        {(uint8_t)last_start, (uint8_t)access->kind, more & 0x3fffffffffff, access->wait & 3U}};
    write_field(out, &accesses, offsetof(TracedAccess, address),
                known_size > 0 ? ir_word(access->instruction + known_size) : access->address);
    write_field(out, &accesses, offsetof(TracedAccess, facts), ir_word(facts.word));
    advance(out, &accesses, sizeof(TracedAccess), access->guard);
    if (access->guard)
        write_stretch(out, access->stretch, 1, NULL, access->guard);
    else
        traced_accesses++;
}

/*
 *     the stretch, as if the exit is taken
 *     TRACE_ACCESSES = accesses; TRACE_STRETCHES = stretches
 *     if (GUARD) goto TARGET
 *     stretches[1].facts = FACTS_IF_NOT_TAKEN
 *
 * So the condition is never needed as a number.
 */
void tracing_add_exit(IRSB *out, const Exit *exit, IRStmt *side_exit)
{
    if (!stretch_is_empty(&exit->stretch))
        write_stretch(out, exit->stretch, traced_accesses, exit->target, NULL);
    store_pointer(out, &accesses);
    store_pointer(out, &stretches);
    stack_checks_add(out, exit);
    if (side_exit)
        addStmtToIRSB(out, side_exit);
    if (side_exit && exit->stretch.branch != BRANCH_NONE)
        write_facts(out, stretch_staying(exit->stretch), sizeof(TracedStretch));
    traced_accesses = 0;
}

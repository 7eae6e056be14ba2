#include "engine/generate.h"

#include "engine/code_cache.h"
#include "engine/trampolines.h"

/*
 * RBP points to the guest's state. RAX, RCX, RDX, R11 and the flags are free between two statements
 * of valgrind's intermediate code. trampolines.S fills these two.
 */
#define CLOCK R12
#define HISTORY R13

/* The end of valgrind's code for an exit: it loads R11 and goes there. */
enum { CONTINUATION_SIZE = 13 };

/* An access this wide straddles two lines too often to leave that to the slow path. */
enum { WIDE_ACCESS = 32 };

/* Where a Check fails, and where the block goes on afterwards. */
typedef struct {
    Register base;
    size_t failures[2], failure_count;
    size_t resume;
} Detour;

/* A jump out of the block, whose target has yet to be found. */
typedef struct {
    size_t jump;
    Register target; /* NO_REGISTER if the request has it */
    LinkRequest request;
} Departure;

/* The lines of one cache that have been given the clock's present value. */
typedef struct {
    bool is_empty;
    IRTemp base;
    Addr low, high;
} Stamped;

static Generated generated;
static Code *const code = &generated.code;

static struct {
    const VexTranslateArgs *job;
    Detour detours[BLOCK_ITEM_LIMIT];
    Departure departures[BLOCK_ITEM_LIMIT];
    size_t departure_count, checks_done, exits_done;
    size_t time_check_failure;
    Stamped stamped[2]; /* for instructions and data */
} state;

static Memory guest(int offset)
{
    return (Memory){RBP, NO_REGISTER, offset};
}

static Memory element(const volatile void *array, Register index)
{
    return (Memory){NO_REGISTER, index, x86_at(array).displacement};
}

static Memory byte_of(const volatile void *array, Register offset)
{
    return (Memory){offset, NO_REGISTER, x86_at(array).displacement};
}

static void append_code(const uint8_t *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        __builtin_memcpy(&word, bytes + done, sizeof word);
        x86_append(code, word, MIN(size - done, sizeof word));
    }
}

/* `cell` holds the offset of the cell to count in, or is NO_REGISTER for the first. */
static void count(Stretch stretch, Register cell)
{
    if (!stretch.sum.fetches && !stretch.sum.reads && !stretch.sum.writes && !stretch.branch)
        return;
    if (options.wants_profile) {
        x86_load_wide(code, RDX, 0);
        stretch.code_offset = (uint16_t)(code->size - sizeof(uint64_t));
        if (cell != NO_REGISTER)
            x86_with_register(code, ADD64_R_M, RDX, cell);
        x86_with_memory(code, INC64_M, NO_REGISTER, (Memory){RDX, NO_REGISTER, 0});
    } else {
        x86_with_memory(code, INC64_M, NO_REGISTER, (Memory){cell, NO_REGISTER, INT32_MAX});
        stretch.code_offset = (uint16_t)(code->size - sizeof(uint32_t));
    }
    tl_assert(generated.stretch_count < COUNT_OF(generated.stretches));
    generated.stretches[generated.stretch_count++] = stretch;
}

void generate_link(uint8_t *bytes, const Stretch *stretch, const uint64_t *cells)
{
    if (options.wants_profile)
        __builtin_memcpy(bytes + stretch->code_offset, &cells, sizeof(uint64_t));
    else
        __builtin_memcpy(bytes + stretch->code_offset, &cells, sizeof(uint32_t));
}

/* Two lines may share a time as long as they are in different sets. */
static void tick_if_needed(const Check *check, Addr low, Addr high)
{
    Geometry geometry = check->cache->geometry;
    Stamped *stamped = &state.stamped[check->cache == &data_cache];
    Stamped joined = {false, check->base, low, high};
    if (!stamped->is_empty) {
        joined.low = (int64_t)(low - stamped->low) < 0 ? low : stamped->low;
        joined.high = (int64_t)(high - stamped->high) > 0 ? high : stamped->high;
        if (stamped->base != check->base || joined.high - joined.low > (Addr)(geometry.sets - 1)
                                                                           << geometry.line_bits) {
            x86_with_register(code, INC64_M, NO_REGISTER, CLOCK);
            state.stamped[0].is_empty = state.stamped[1].is_empty = true;
            joined = (Stamped){false, check->base, low, high};
        }
    }
    *stamped = joined;
}

static void test_known_line(const Check *check, Detour *detour, Addr line)
{
    uint32_t slot = slot_of(check->cache->geometry, line);
    tick_if_needed(check, line, line);
    if (x86_fits_32_bits(line)) {
        x86_with_memory(code, CMP64_M_I32, NO_REGISTER, x86_at(&check->cache->lines[slot]));
        x86_append(code, line, 4);
    } else {
        x86_load(code, RAX, line);
        x86_with_memory(code, CMP64_R_M, RAX, x86_at(&check->cache->lines[slot]));
    }
    detour->failures[detour->failure_count++] = x86_jump(code, IF_NOT_EQUAL);
    x86_with_memory(code, MOV64_M_R, CLOCK, x86_at(&check->cache->times[slot]));
}

/* Tests that `size` bytes from base + offset lie within one resident line. */
static void test_line(const Check *check, Detour *detour, Addr offset, size_t size)
{
    const FirstLevel *cache = check->cache;
    size_t last_start = ((size_t)1 << cache->geometry.line_bits) - size;
    tick_if_needed(check, offset, offset);
    x86_with_memory(code, LEA64_R_M, RAX, (Memory){detour->base, NO_REGISTER, (int32_t)offset});
    x86_with_register(code, IMUL32_R_M_I32, RCX, RAX);
    x86_append(code, slot_factor(cache->geometry), 4);
    x86_with_register(code, SHR32_M_I8, NO_REGISTER, RCX);
    x86_append(code, slot_shift(cache->geometry), 1);
    x86_with_memory(code, SUB64_R_M, RAX, element(cache->lines, RCX));
    x86_with_register(code, last_start <= INT8_MAX ? CMP64_M_I8 : CMP64_M_I32, NO_REGISTER, RAX);
    x86_append(code, last_start, last_start <= INT8_MAX ? 1 : 4);
    detour->failures[detour->failure_count++] = x86_jump(code, IF_ABOVE);
    x86_with_memory(code, MOV64_M_R, CLOCK, element(cache->times, RCX));
}

static bool seldom_straddles(const Check *check)
{
    size_t size = check->high - check->low + 1;
    for (size_t i = 0; i < check->count; i++)
        if (block.accesses[check->first + i].size == size)
            return size < WIDE_ACCESS;
    return false;
}

/* After a failure the slow path redoes the whole Check, as using a line twice changes nothing. */
static void generate_check(const Check *check, Detour *detour)
{
    Addr line_mask = ~(Addr)0 << check->cache->geometry.line_bits;
    size_t skip = 0;
    if (check->is_guarded) {
        x86_with_memory(code, CMP8_M_I8, NO_REGISTER, guest(GUARD_OFFSET));
        x86_append(code, 0, 1);
        skip = x86_jump(code, IF_EQUAL);
        count(check->stretch, NO_REGISTER);
    }
    if (check->base == IRTemp_INVALID) {
        test_known_line(check, detour, check->low & line_mask);
        if ((check->low ^ check->high) & line_mask)
            test_known_line(check, detour, check->high & line_mask);
    } else if (seldom_straddles(check)) {
        test_line(check, detour, check->low, check->high - check->low + 1);
    } else {
        test_line(check, detour, check->low, 1);
        test_line(check, detour, check->high, 1);
    }
    detour->resume = code->size;
    if (check->is_guarded) {
        x86_aim_jump(code, skip, code->size);
        x86_with_register(code, INC64_M, NO_REGISTER, CLOCK);
        state.stamped[0].is_empty = state.stamped[1].is_empty = true;
    }
}

static void generate_slow_path(const Check *check, const Detour *detour)
{
    for (size_t i = 0; i < detour->failure_count; i++)
        x86_aim_jump(code, detour->failures[i], code->size);
    for (const Access *access = &block.accesses[check->first];
         access < &block.accesses[check->first + check->count]; access++) {
        if (check->base == IRTemp_INVALID)
            x86_load(code, RAX, access->offset);
        else
            x86_with_memory(code, LEA64_R_M, RAX,
                            (Memory){detour->base, NO_REGISTER, (int32_t)access->offset});
        x86_with_register(code, MOV8_M_I8, NO_REGISTER, RCX);
        x86_append(code, access->size, 1);
        if (options.wants_profile && access->event != EVENT_IR)
            x86_load(code, RDX, access->instruction);
        x86_with_memory(code, CALL_M, NO_REGISTER,
                        x86_at(access->event == EVENT_IR   ? &trampoline_fetch
                               : access->event == EVENT_DR ? &trampoline_read
                                                           : &trampoline_write));
    }
    x86_aim_jump(code, x86_jump(code, ALWAYS), detour->resume);
}

static void count_conditional_branch(Stretch stretch)
{
    bool is_taken = stretch.branch == BRANCH_TAKEN;
    Memory branch_state = byte_of(predictor_row(block.address + stretch.sum.offset), HISTORY);
    x86_with_memory(code, MOVZX8_R_M, RAX, branch_state);
    count(stretch, RAX);
    x86_with_memory(code, MOVZX8_R_M, RAX, byte_of(predictor.next_states[is_taken], RAX));
    x86_with_memory(code, MOV8_M_R, RAX, branch_state);
    x86_with_register(code, ADD8_R_M, HISTORY, HISTORY);
    if (is_taken) {
        x86_with_register(code, OR32_M_I8, NO_REGISTER, HISTORY);
        x86_append(code, 2, 1);
    }
}

static void count_indirect_branch(Stretch stretch, Register target)
{
    Memory last_target = x86_at(predictor_target(block.address + stretch.sum.offset));
    x86_with_register(code, XOR32_R_M, RAX, RAX);
    x86_with_memory(code, CMP64_R_M, target, last_target);
    x86_with_register(code, SETNE8_M, NO_REGISTER, RAX);
    x86_with_memory(code, MOV64_M_R, target, last_target);
    x86_with_memory(code, LEA64_R_M, RAX, element(NULL, RAX));
    count(stretch, RAX);
}

static void count_stretch(Stretch stretch, Register target)
{
    if (stretch.branch == BRANCH_NONE)
        count(stretch, NO_REGISTER);
    else if (stretch.branch == BRANCH_INDIRECT)
        count_indirect_branch(stretch, target);
    else
        count_conditional_branch(stretch);
}

/* Each exit has a jump of its own, which the processor predicts better than one shared by all. */
static void jump_indirectly(Register target)
{
    x86_with_register(code, IMUL32_R_M_I32, RCX, target);
    x86_append(code, JUMP_FACTOR, 4);
    x86_with_register(code, SHR32_M_I8, NO_REGISTER, RCX);
    x86_append(code, 32 - JUMP_BITS, 1);
    x86_with_memory(code, CMP64_R_M, target, element(jump_table.guest, RCX));
    state.departures[state.departure_count++] =
        (Departure){.jump = x86_jump(code, IF_NOT_EQUAL), .target = target};
    x86_with_memory(code, JMP_M, NO_REGISTER, element(jump_table.host, RCX));
}

static void generate_departure(Departure departure)
{
    x86_aim_jump(code, departure.jump, code->size);
    if (departure.target != NO_REGISTER) {
        x86_with_register(code, MOV64_M_R, departure.target, RAX);
        x86_with_memory(code, JMP_M, NO_REGISTER, x86_at(&trampoline_indirect));
        return;
    }
    x86_with_memory(code, CALL_M, NO_REGISTER, x86_at(&trampoline_link));
    x86_append(code, departure.request.target, sizeof departure.request.target);
    x86_append(code, code->size - sizeof(Addr) - departure.jump, sizeof departure.request.distance);
    x86_append(code, departure.request.skips_time_check, 1);
}

/* Reads valgrind's "mov REGISTER, OFFSET(%rbp)", or "movq $CONSTANT, OFFSET(%rbp)". */
static bool read_guest_store(const uint8_t *bytes, int32_t *offset, Register *stored)
{
    if ((bytes[0] & ~4) != 0x48 || (bytes[1] != 0x89 && bytes[1] != 0xc7) ||
        (bytes[2] & 0xc7) != 0x85)
        return false;
    __builtin_memcpy(offset, bytes + 3, sizeof *offset);
    *stored =
        bytes[1] == 0xc7 ? NO_REGISTER : (Register)((bytes[0] & 4) << 1 | (bytes[2] >> 3 & 7));
    return true;
}

/* The continuation point that valgrind's code ends by loading into R11 and going to, or NULL. */
static const void *find_continuation(const uint8_t *bytes, size_t size)
{
    const VexTranslateArgs *job = state.job;
    if (size < CONTINUATION_SIZE || bytes[size - 3] != 0x41 || bytes[size - 2] != 0xff)
        return NULL;
    const void *const points[] = {job->disp_cp_chain_me_to_slowEP, job->disp_cp_chain_me_to_fastEP,
                                  job->disp_cp_xindir, job->disp_cp_xassisted};
    for (size_t i = 0; i < COUNT_OF(points); i++)
        if (points[i] && (VG_(memcmp)(bytes + size - 11, &points[i], 8) == 0 ||
                          VG_(memcmp)(bytes + size - 7, &points[i], 4) == 0))
            return points[i];
    return NULL;
}

static void leave(const Exit *exit, const void *continuation, const uint8_t *bytes, size_t size)
{
    const VexTranslateArgs *job = state.job;
    int32_t offset = 0;
    Register target = NO_REGISTER;
    if (continuation == job->disp_cp_xindir || continuation == job->disp_cp_xassisted)
        tl_assert(read_guest_store(bytes, &offset, &target) && target != NO_REGISTER);
    count_stretch(exit->stretch, target);
    if (continuation == job->disp_cp_xindir) {
        jump_indirectly(target);
    } else if (continuation == job->disp_cp_xassisted) {
        append_code(bytes, size - CONTINUATION_SIZE);
        x86_with_memory(code, JMP_M, NO_REGISTER, x86_at(&trampoline_assisted));
    } else {
        LinkRequest request = {exit->target, 0, continuation == job->disp_cp_chain_me_to_fastEP};
        state.departures[state.departure_count++] =
            (Departure){x86_jump(code, ALWAYS), NO_REGISTER, request};
    }
}

static void generate_exit(const void *continuation, const uint8_t *bytes, size_t size)
{
    tl_assert(state.exits_done < block.exit_count);
    const Exit *exit = &block.exits[state.exits_done++];
    if (state.exits_done == block.exit_count) {
        leave(exit, continuation, bytes, size);
        return;
    }
    /* Valgrind starts a side exit with a short jump over the rest of it. */
    tl_assert((bytes[0] & 0xf0) == 0x70 && bytes[1] == size - 2);
    size_t stay = x86_jump(code, (Condition)(bytes[0] & 0x0f));
    leave(exit, continuation, bytes + 2, size - 2);
    x86_aim_jump(code, stay, code->size);
    Stretch staying = exit->stretch;
    if (staying.branch != BRANCH_NONE)
        staying.branch = staying.branch == BRANCH_TAKEN ? BRANCH_NOT_TAKEN : BRANCH_TAKEN;
    count_stretch(staying, NO_REGISTER);
}

/* Valgrind's own jumps when it passes. This one jumps only when the time slice is over. */
static void generate_time_check(void)
{
    x86_with_memory(code, DEC32_M, NO_REGISTER, guest(GUEST_OFFSET(host_EvC_COUNTER)));
    state.time_check_failure = x86_jump(code, IF_NEGATIVE);
    tl_assert(code->size == TIME_CHECK_SIZE);
}

WRAPPER(Int, emit_AMD64Instr,
        (Bool * is_profiling, UChar *bytes, Int room, const void *instruction, Bool is_64_bit,
         VexEndness order, const void *slow_entry, const void *fast_entry, const void *indirect,
         const void *assisted))
{
    size_t size = (size_t)__real_emit_AMD64Instr(is_profiling, bytes, room, instruction, is_64_bit,
                                                 order, slow_entry, fast_entry, indirect, assisted);
    tl_assert(!*is_profiling);
    int32_t offset = 0;
    Register stored = NO_REGISTER;
    const void *continuation = find_continuation(bytes, size);
    if (code->size == 0) {
        generate_time_check();
    } else if (continuation) {
        generate_exit(continuation, bytes, size);
    } else if (size >= 7 && read_guest_store(bytes, &offset, &stored) && offset >= CHECK_OFFSET) {
        size_t index = state.checks_done++;
        tl_assert(offset == CHECK_OFFSET + 8 * (int32_t)index);
        tl_assert(stored != NO_REGISTER || block.checks[index].base == IRTemp_INVALID);
        state.detours[index] = (Detour){.base = stored};
        generate_check(&block.checks[index], &state.detours[index]);
    } else {
        append_code(bytes, size);
    }
    return 0;
}

VexTranslateResult __real_LibVEX_Translate(VexTranslateArgs *job);

const Generated *generate_block(VexTranslateArgs *job, VexTranslateResult *result)
{
    code->size = generated.stretch_count = state.checks_done = state.exits_done = 0;
    state.departure_count = 0;
    state.job = job;
    /* An earlier block may have used any line at this time. */
    state.stamped[0] = state.stamped[1] = (Stamped){.base = IRTemp_INVALID - 1};
    *result = __real_LibVEX_Translate(job);
    tl_assert(state.checks_done == block.check_count && state.exits_done == block.exit_count);

    for (size_t i = 0; i < block.check_count; i++)
        generate_slow_path(&block.checks[i], &state.detours[i]);
    for (size_t i = 0; i < state.departure_count; i++)
        generate_departure(state.departures[i]);
    x86_aim_jump(code, state.time_check_failure, code->size);
    x86_load(code, RAX, block.entry);
    x86_with_memory(code, JMP_M, NO_REGISTER, x86_at(&trampoline_time_is_over));
    return &generated;
}

/* Valgrind has optimised the block already, and these only take time or could drop an exit. */
WRAPPER(IRSB *, cprop_BB, (IRSB * statements))
{
    return statements;
}

WRAPPER(void, do_deadcode_BB, (IRSB * statements UNUSED))
{
}

WRAPPER(void, sanityCheckIRSB,
        (const IRSB *statements UNUSED, const HChar *caller UNUSED, Bool is_flat UNUSED,
         IRType word UNUSED))
{
}

/* The start of valgrind's table of registers, whose first two are R12 and R13. */
typedef struct {
    UInt count, allocable_count;
    UInt registers[64];
    UInt first_of_class[9], last_of_class[9];
} RegisterTable;

RegisterTable *getRRegUniverse_AMD64(void);

void generate_init(void)
{
    enum { INTEGER_CLASS = 4, ENCODING_SHIFT = 20, ENCODING_MASK = 0x7f };
    RegisterTable *table = getRRegUniverse_AMD64();
    tl_assert(table->first_of_class[INTEGER_CLASS] == 0 &&
              table->last_of_class[INTEGER_CLASS] == 9);
    tl_assert((table->registers[0] >> ENCODING_SHIFT & ENCODING_MASK) == CLOCK);
    tl_assert((table->registers[1] >> ENCODING_SHIFT & ENCODING_MASK) == HISTORY);
    table->first_of_class[INTEGER_CLASS] = 2;
}

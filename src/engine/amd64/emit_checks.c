#include "engine/amd64/emit.h"

#include "engine/amd64/trampolines.h"
#include "engine/profile/profile.h"

/* An access this wide straddles two lines too often to leave that to the slow path. */
enum { WIDE_ACCESS = 32 };

/* Where a Check fails, and where the block goes on afterwards. */
typedef struct {
    Register base;
    size_t failures[2], failure_count;
    size_t resume;
} Detour;

/* The lines of one cache that have been given the clock's present value. */
typedef struct {
    bool is_empty;
    IRTemp base;
    Addr low, high;
} Stamped;

static Code *const code = &emitted.code;

static Detour detours[BLOCK_ITEM_LIMIT];
static Stamped stamps[2]; /* for instructions and data */

/* Code that comes from elsewhere may have used any line at the present time. */
static void forget_stamps(void)
{
    stamps[0] = stamps[1] = (Stamped){.base = IRTemp_INVALID - 1};
}

/*
 *     inc   %r12
 *
 * Two lines may share a time as long as they are in different sets, so this is mostly left out.
 */
static void tick_if_needed(const Check *check, Addr low, Addr high)
{
    Geometry geometry = check->cache->geometry;
    Stamped *stamped = &stamps[check->cache == &data_cache];
    Stamped joined = {false, check->base, low, high};
    if (!stamped->is_empty) {
        joined.low = (int64_t)(low - stamped->low) < 0 ? low : stamped->low;
        joined.high = (int64_t)(high - stamped->high) > 0 ? high : stamped->high;
        if (stamped->base != check->base || joined.high - joined.low > (Addr)(geometry.sets - 1)
                                                                           << geometry.line_bits) {
            x86_with_register(code, INC64_M, NO_REGISTER, CLOCK);
            stamps[0].is_empty = stamps[1].is_empty = true;
            joined = (Stamped){false, check->base, low, high};
        }
    }
    *stamped = joined;
}

/*
 *     jCC   slow_path
 *     mov   %r12, TIME(%rax)              or in a watched cache, these two
 *     mov   WAY_TIME(%rax), %eax
 *     mov   %r12, (%rax)
 */
static void stamp_unless(Condition fails, const Check *check, Detour *detour, Memory time)
{
    detour->failures[detour->failure_count++] = x86_jump(code, fails);
    if (check->cache->is_watched) {
        x86_with_memory(code, MOV32_R_M, RAX, time);
        time = x86_offset(RAX, 0);
    }
    x86_with_memory(code, MOV64_M_R, CLOCK, time);
}

/*
 *     mov   $SLOT, %eax
 *     cmpq  $LINE, (%rax)                 through %rcx, if that needs 64 bits
 *     STAMP_UNLESS ne
 *
 * A large program waits mostly for its translated code to be fetched, so bytes count for more here
 * than instructions.
 */
static void test_known_line(const Check *check, Detour *detour, Addr line)
{
    const FirstLevel *cache = check->cache;
    tick_if_needed(check, line, line);
    x86_load(code, RAX, (Addr)&cache->slots[slot_of(cache->geometry, line)]);
    Memory own = x86_offset(RAX, offsetof(LineSlot, line));
    if (x86_fits_32_bits(line)) {
        x86_compare(code, x86_in_memory(own), (int32_t)line);
    } else {
        x86_load(code, RCX, line);
        x86_with_memory(code, CMP64_R_M, RCX, own);
    }
    stamp_unless(IF_NOT_EQUAL, check, detour, x86_offset(RAX, offsetof(LineSlot, time)));
    emit_used_bytes_of_known_line(check, line);
}

/*
 *     rorx  $LINE_BITS - 4, %ecx, %eax    or mov and shr
 *     and   $MASK, %eax
 */
static void find_slot(Geometry geometry)
{
    enum { SLOT_SIZE_BITS = 4, AND_EAX = 0x25 };
    _Static_assert(sizeof(LineSlot) == 1 << SLOT_SIZE_BITS, "a slot's offset is a shifted address");
    if (trampolines_have_avx2) {
        x86_with_three(code, ROR32_R_M_I8, RAX, NO_REGISTER, x86_in_register(RCX));
    } else {
        x86_with_register(code, MOV32_R_M, RAX, RCX);
        x86_with_register(code, SHR32_M_I8, NO_REGISTER, RAX);
    }
    x86_append(code, geometry.line_bits - SLOT_SIZE_BITS, 1);
    x86_append(code, AND_EAX, 1);
    x86_append(code, slot_of(geometry, UINT64_MAX) * sizeof(LineSlot), 4);
}

/*
 * Tests that `size` bytes from base + offset lie within one resident line:
 *
 *     lea   OFFSET(%BASE), %rcx
 *     FIND_SLOT
 *     sub   slots.line(%rax), %rcx
 *     cmp   $LAST_START, %rcx
 *     STAMP_UNLESS a
 */
static void test_line(const Check *check, Detour *detour, Addr offset, size_t size)
{
    const FirstLevel *cache = check->cache;
    tick_if_needed(check, offset, offset);
    x86_with_memory(code, LEA64_R_M, RCX, x86_offset(detour->base, offset));
    find_slot(cache->geometry);
    x86_with_memory(code, SUB64_R_M, RCX, x86_byte_of(&cache->slots->line, RAX));
    x86_compare(code, x86_in_register(RCX),
                (int32_t)(((size_t)1 << cache->geometry.line_bits) - size));
    stamp_unless(IF_ABOVE, check, detour, x86_byte_of(&cache->slots->time, RAX));
    emit_used_bytes(check, offset != check->low);
}

static bool seldom_straddles(const Check *check)
{
    size_t size = check->high - check->low + 1;
    for (size_t i = 0; i < check->count; i++)
        if (plan.accesses[check->first + i].size == size)
            return size < WIDE_ACCESS;
    return false;
}

static void test_lines(const Check *check, Detour *detour)
{
    Addr line_mask = ~(Addr)0 << check->cache->geometry.line_bits;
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
}

/*
 * A guarded access has this around its test, with the condition where plan.c has stored it:
 *
 *         cmpb  $0, GUARD_OFFSET(%rbp)
 *         je    skip
 *         COUNT
 *         TEST
 *     skip:
 *
 * After a failure the slow path redoes the whole Check, as using a line twice changes nothing.
 */
void emit_check(size_t index, Register base)
{
    const Check *check = &plan.checks[index];
    Detour *detour = &detours[index];
    tl_assert(base != NO_REGISTER || check->base == IRTemp_INVALID);
    *detour = (Detour){.base = base};
    size_t skip = 0;
    bool starts_block = code->size == emitted.after_lookup;
    if (check->is_guarded) {
        x86_with_memory(code, CMP8_M_I8, NO_REGISTER, x86_in_guest(GUARD_OFFSET));
        x86_append(code, 0, 1);
        skip = x86_jump(code, IF_EQUAL);
        emit_guarded_count(check->stretch);
    }
    if (check->count > 0)
        test_lines(check, detour);
    detour->resume = code->size;
    if (starts_block && detour->failure_count == 1 && block.entry == block.address) {
        emitted.after_first_fetch = (uint8_t)code->size;
        forget_stamps();
    }
    if (check->is_guarded) {
        x86_aim_jump(code, skip, code->size);
        forget_stamps();
    }
}

static Trampoline *find_slow_path(const Check *check, AccessKind kind)
{
    /* By whether the cache is watched, and then by whether the faster kind can be used. */
    static Trampoline *const paths[2][2][ACCESS_KIND_COUNT] = {
        {{&trampoline_fetch, &trampoline_read, &trampoline_write},
         {&trampoline_usual_fetch, &trampoline_usual_read, &trampoline_usual_write}},
        {{NULL, &trampoline_watched_read, &trampoline_watched_write},
         {NULL, &trampoline_usual_watched_read, &trampoline_usual_watched_write}}};
    static Trampoline *const filtered[ACCESS_KIND_COUNT] = {
        &trampoline_filtered_fetch, &trampoline_filtered_read, &trampoline_filtered_write};
    bool is_usual = check->cache->is_usual && trampolines_have_avx2;
    return is_usual && miss_filter.is_on ? filtered[kind]
                                         : paths[check->cache->is_watched][is_usual][kind];
}

/*
 *     lea   OFFSET(%BASE), %rax           these four for each access
 *     mov   $WAIT << 8 | SIZE, %ecx
 *     mov   $INSTRUCTION, %rdx            not for a fetch
 *     call  *trampoline_read
 *     jmp   resume
 *
 * It relies on the trampoline keeping %BASE, and on nothing having changed that since the test.
 */
static void emit_slow_path(const Check *check, const Detour *detour)
{
    for (size_t i = 0; i < detour->failure_count; i++)
        x86_aim_jump(code, detour->failures[i], code->size);
    for (const CheckedAccess *access = &plan.accesses[check->first];
         access < &plan.accesses[check->first + check->count]; access++) {
        if (check->base == IRTemp_INVALID)
            x86_load(code, RAX, access->offset);
        else
            x86_with_memory(code, LEA64_R_M, RAX, x86_offset(detour->base, access->offset));
        x86_load(code, RCX, (uint32_t)access->wait << 8 | access->size);
        if (access->kind != ACCESS_FETCH)
            x86_load(code, RDX, access->instruction);
        x86_with_memory(code, CALL_M, NO_REGISTER, x86_at(find_slow_path(check, access->kind)));
    }
    x86_aim_jump(code, x86_jump(code, ALWAYS), detour->resume);
}

void emit_checks_start(void)
{
    emitted.after_lookup = emitted.after_first_fetch = TIME_CHECK_SIZE;
    forget_stamps();
}

void emit_slow_paths(void)
{
    for (size_t i = 0; i < plan.check_count; i++)
        if (plan.checks[i].count > 0 && detours[i].failure_count)
            emit_slow_path(&plan.checks[i], &detours[i]);
}

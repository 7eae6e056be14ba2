#include "engine/amd64/generate.h"

#include "engine/amd64/compiler/compile.h"
#include "engine/amd64/trampolines.h"
#include "engine/core/options.h"

/* The end of valgrind's code for an exit: it loads R11 and goes there. */
enum { CONTINUATION_SIZE = 13 };

enum { VZEROUPPER = 0x77f8c5 };

Emitted emitted;
static Code *const code = &emitted.code;

static struct {
    const VexTranslateArgs *job; /* NULL under another back end */
    size_t checks_done, exits_done;
} state;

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

/*
 * Replaces valgrind's code for an exit, which is one of:
 *
 *     mov   $TARGET, RIP(%rbp); mov $chain_me, %r11; call *%r11
 *     mov   %TARGET, RIP(%rbp); mov $indirect, %r11; jmp *%r11
 *     mov   %TARGET, RIP(%rbp); mov $REASON, %ebp; mov $assisted, %r11; jmp *%r11
 *
 * The last keeps all but its final two instructions.
 */
static void leave(const PlannedExit *exit, const void *continuation, const uint8_t *bytes,
                  size_t size)
{
    const VexTranslateArgs *job = state.job;
    int32_t offset = 0;
    Register target = NO_REGISTER;
    if (continuation == job->disp_cp_xindir || continuation == job->disp_cp_xassisted)
        tl_assert(read_guest_store(bytes, &offset, &target) && target != NO_REGISTER);
    emit_count(exit->stretch, target);
    emit_profile_exit(exit, target);
    if (continuation == job->disp_cp_xindir) {
        emit_indirect_jump(target);
    } else if (continuation == job->disp_cp_xassisted) {
        x86_append_bytes(code, bytes, size - CONTINUATION_SIZE);
        emit_assisted_jump();
    } else {
        emit_flags_start();
        emit_direct_jump(exit, continuation == job->disp_cp_chain_me_to_fastEP);
    }
}

/*
 * A side exit counts its stretch on both ways, so that the outcome of the branch is a constant:
 *
 *         jCC   stay
 *         COUNT, as leaving
 *         LEAVE
 *     stay:
 *         COUNT, as staying
 */
static void generate_exit(const void *continuation, const uint8_t *bytes, size_t size)
{
    tl_assert(state.exits_done < plan.exit_count);
    const PlannedExit *exit = &plan.exits[state.exits_done++];
    if (state.exits_done == plan.exit_count) {
        leave(exit, continuation, bytes, size);
        return;
    }
    /* Valgrind starts a side exit with a short jump over the rest of it. */
    tl_assert((bytes[0] & 0xf0) == 0x70 && bytes[1] == size - 2);
    emit_side_exit_start((Condition)(bytes[0] & 0x0f));
    leave(exit, continuation, bytes + 2, size - 2);
    emit_side_exit_end();
    emit_count(stretch_staying(exit->stretch), NO_REGISTER);
}

static void start_code(bool is_valgrinds)
{
    emitted.is_valgrinds = is_valgrinds;
    code->size = code->jump_count = 0;
    emit_checks_start();
    emit_calls_start();
    emit_time_check();
    emit_profile_start();
}

WRAPPER(Int, emit_AMD64Instr,
        (Bool * is_profiling, UChar *bytes, Int room, const void *instruction, Bool is_64_bit,
         VexEndness order, const void *slow_entry, const void *fast_entry, const void *indirect,
         const void *assisted))
{
    size_t size = (size_t)__real_emit_AMD64Instr(is_profiling, bytes, room, instruction, is_64_bit,
                                                 order, slow_entry, fast_entry, indirect, assisted);
    if (!state.job)
        return (Int)size;
    tl_assert(!*is_profiling);
    int32_t offset = 0;
    Register stored = NO_REGISTER;
    const void *continuation = find_continuation(bytes, size);
    if (code->size == 0) {
        start_code(true);
        emit_hand_over();
        /* Otherwise the instructions of SSE in valgrind's code are slow. */
        x86_append(code, VZEROUPPER, trampolines_have_avx2 ? 3 : 0);
    } else if (continuation) {
        generate_exit(continuation, bytes, size);
    } else if (size >= 7 && read_guest_store(bytes, &offset, &stored) && offset >= CHECK_OFFSET) {
        tl_assert(offset == CHECK_OFFSET + 8 * (int32_t)state.checks_done);
        emit_check(state.checks_done++, stored);
    } else {
        x86_append_bytes(code, bytes, size);
    }
    return 0;
}

/* It needs AVX2, and may write the flags late, which valgrind's other kinds of updates forbid. */
static bool try_own_compiler(VexTranslateArgs *job, VexTranslateResult *result)
{
    if (!trampolines_have_avx2 || !job->disp_cp_xindir)
        return false;
    VexRegisterUpdates updates = VexRegUpd_INVALID;
    const IRSB *statements = LibVEX_FrontEnd(job, result, &updates);
    start_code(false);
    return updates == VexRegUpdSpAtMemAccess && compile_block(statements);
}

static void use_valgrinds_compiler(VexTranslateArgs *job, VexTranslateResult *result)
{
    code->size = state.checks_done = state.exits_done = 0;
    state.job = job;
    *result = __real_LibVEX_Translate(job);
    tl_assert(state.checks_done == plan.check_count && state.exits_done == plan.exit_count);
}

static void append_description(size_t main_size)
{
    x86_append(code, 0, -code->size % sizeof(Addr));
    const CodeFooter footer = {
        (uint16_t)code->size,
        (uint16_t)main_size,
        (uint16_t)emitted.exit_count,
        (uint16_t)code->jump_count,
        {0, TIME_CHECK_SIZE, emitted.after_lookup, emitted.after_first_fetch},
        plan.ignores_flags};
    x86_append_bytes(code, (const uint8_t *)emitted.exits, emitted.exit_count * sizeof(CodeExit));
    x86_append_bytes(code, (const uint8_t *)code->jumps, code->jump_count * sizeof(CodeJump));
    x86_append_bytes(code, (const uint8_t *)&footer, sizeof footer);
}

HostCode generate_block(VexTranslateArgs *job, VexTranslateResult *result)
{
    if (!try_own_compiler(job, result))
        use_valgrinds_compiler(job, result);
    size_t main_size = code->size;
    emit_slow_paths();
    emit_conditional_calls();
    emit_jump_slow_paths();
    append_description(main_size);
    return (HostCode){code->bytes, (uint16_t)code->size};
}

/* The start of valgrind's table of registers, whose first four are R12 to R15. */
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
    static const Register reserved[] = {CLOCK, HISTORY, FIRST_COSTS, SECOND_COSTS};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        tl_assert((Register)(table->registers[i] >> ENCODING_SHIFT & ENCODING_MASK) == reserved[i]);
    trampolines_hold_costs = options.wants_profile;
    table->first_of_class[INTEGER_CLASS] = COUNT_OF(reserved);
    const uint32_t needed = VEX_HWCAPS_AMD64_AVX2 | VEX_HWCAPS_AMD64_BMI | VEX_HWCAPS_AMD64_LZCNT;
    VexArchInfo processor;
    VG_(machine_get_VexArchInfo)(NULL, &processor);
    trampolines_have_avx2 = (processor.hwcaps & needed) == needed && !options.is_portable;
}

#include "engine/system/random.h"

#include "engine/core/address_space.h"
#include "engine/core/chacha.h"
#include "engine/core/channel.h"
#include "engine/core/hash.h"
#include "engine/core/options.h"
#include "engine/system/hash_seeds.h"
#include "engine/system/interpreter.h"
#include "paths/path_calls.h"

static struct {
    uint64_t id, children;
    uint64_t position;
    ChachaBlock block;
} stream;

void random_fix(void *start, size_t size)
{
    for (uint8_t *bytes = start; size > 0;) {
        size_t offset = stream.position % sizeof stream.block;
        size_t part = MIN(size, sizeof stream.block - offset);
        if (offset == 0)
            stream.block =
                chacha_block(&options.random_key, stream.id, stream.position / sizeof stream.block);
        copy_bytes(bytes, stream.block.bytes + offset, part);
        stream.position += part;
        bytes += part;
        size -= part;
    }
}

uint32_t random_fixed_number(void)
{
    uint32_t value = 0;
    random_fix(&value, sizeof value);
    return value;
}

/* What an interpreter takes as it starts is for checks and for later, and changes no count yet. */
void random_note_use(void)
{
    static bool has_told;
    if (has_told || options.random == RANDOM_SEEDED || interpreter_is_starting())
        return;
    has_told = true;
    channel_send(ENGINE_TOOK_RANDOM, NULL, 0, NULL);
}

uint64_t random_system_number(void)
{
    static uint64_t numbers[32];
    static size_t left;
    random_note_use();
    if (left == 0) {
        SysRes result = SYSTEM_CALL(__NR_getrandom, (Addr)numbers, sizeof numbers);
        tl_assert(sr_Res(result) == sizeof numbers);
        left = COUNT_OF(numbers);
    }
    return numbers[--left];
}

static void draw(void *start, size_t size)
{
    if (options.random == RANDOM_SEEDED)
        random_fix(start, size);
    random_note_use();
}

static uint64_t child_stream(void)
{
    return hash_mix(stream.id, stream.children);
}

static void before_fork(ThreadId thread UNUSED)
{
    stream.children++;
}

static void after_fork_in_child(ThreadId thread UNUSED)
{
    stream.id = child_stream();
    stream.children = stream.position = 0;
}

void random_init(void)
{
    if (options.random != RANDOM_SEEDED)
        return;
    stream.id = options.random_stream;
    random_fix(address_space_random_bytes(), ADDRESS_SPACE_RANDOM_SIZE);
    VG_(atfork)(before_fork, NULL, after_fork_in_child);
}

/* No child has number 0, so that is left for the next program. */
void random_before_exec(void)
{
    options_pass_on_number("--engine-stream=", hash_mix(stream.id, 0));
}

static bool is_random_device(UWord descriptor)
{
    enum { RANDOM = 1 << 8 | 8, URANDOM = 1 << 8 | 9 };
    struct vki_stat status;
    return !sr_isError(SYSTEM_CALL(__NR_fstat, descriptor, (Addr)&status)) &&
           VKI_S_ISCHR(status.st_mode) && (status.st_rdev == RANDOM || status.st_rdev == URANDOM);
}

static void draw_into_pieces(const struct vki_iovec *pieces, size_t size)
{
    for (; size > 0; pieces++) {
        size_t part = MIN(size, pieces->iov_len);
        draw(pieces->iov_base, part);
        size -= part;
    }
}

static bool makes_name; /* until libc makes the file or folder */

void random_note_temporary_name(void)
{
    makes_name = true;
}

/* glibc's malloc is the first to ask, and mkstemp asks now and then. That hardly changes a count.
 */
static void answer_getrandom(ThreadId thread, void *start, size_t size, UWord flags)
{
    enum { LIBC_SIZE = 8, DOES_NOT_BLOCK = 1 };
    static bool has_answered;
    bool is_for_libc =
        (!has_answered || makes_name) && size == LIBC_SIZE && flags == DOES_NOT_BLOCK;
    has_answered = true;
    if (options.random == RANDOM_SEEDED ||
        (options.random == RANDOM_HASH_SEEDS && hash_seeds_are_wanted(thread, size, flags)))
        random_fix(start, size);
    else if (!is_for_libc)
        random_note_use();
}

/* The kernel has checked the arguments, and its bytes may be overwritten. */
void random_after_system_call(const SystemCall *call)
{
    makes_name &= !path_call_find(call->number).paths;
    if (sr_isError(call->result) || sr_Res(call->result) == 0)
        return;
    if (call->number == __NR_getrandom)
        answer_getrandom(call->thread, (void *)call->arguments[0], sr_Res(call->result),
                         (UInt)call->arguments[2]);
    else if ((call->number == __NR_read || call->number == __NR_pread64) &&
             is_random_device(call->arguments[0]))
        draw((void *)call->arguments[1], sr_Res(call->result));
    else if ((call->number == __NR_readv || call->number == __NR_preadv ||
              call->number == __NR_preadv2) &&
             is_random_device(call->arguments[0]))
        draw_into_pieces((const struct vki_iovec *)call->arguments[1], sr_Res(call->result));
}

#ifdef VGA_amd64

/* Valgrind has 32 bits, and above them the flag that means success. */
static ULong draw_for_instruction(ULong own)
{
    random_note_use();
    return options.random == RANDOM_SEEDED ? 1ULL << 32 | random_fixed_number() : own;
}

WRAPPER(ULong, amd64g_dirtyhelper_RDRAND, (void))
{
    return draw_for_instruction(__real_amd64g_dirtyhelper_RDRAND());
}

WRAPPER(ULong, amd64g_dirtyhelper_RDSEED, (void))
{
    return draw_for_instruction(__real_amd64g_dirtyhelper_RDSEED());
}

#endif

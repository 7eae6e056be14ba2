#include "engine/random.h"

#include "engine/address_space.h"
#include "engine/chacha.h"
#include "engine/channel.h"
#include "engine/hash.h"
#include "engine/hooks.h"
#include "engine/marks.h"
#include "engine/options.h"
#include "engine/path_arguments.h"
#include "engine/text.h"

/* glibc's malloc takes this many at start-up, for a check that changes no count. */
enum { LIBC_BYTES = 8 };

static ChachaKey key;

static struct {
    uint64_t id, children;
    uint64_t position;
    ChachaBlock block;
} stream;

static bool has_drawn;

/* This file exists once any process of the run has drawn, as it may pass the bytes to another. */
static char drawn_path[VKI_PATH_MAX];

static void fill(void *start, size_t size)
{
    for (uint8_t *bytes = start; size > 0;) {
        size_t offset = stream.position % sizeof stream.block;
        size_t part = MIN(size, sizeof stream.block - offset);
        if (offset == 0)
            stream.block = chacha_block(&key, stream.id, stream.position / sizeof stream.block);
        copy_bytes(bytes, stream.block.bytes + offset, part);
        stream.position += part;
        bytes += part;
        size -= part;
    }
}

void random_note_use(void)
{
    if (has_drawn)
        return;
    has_drawn = true;
    channel_send(ENGINE_DREW_RANDOM, NULL, 0, NULL);
    SYSTEM_CALL(__NR_mknod, (Addr)drawn_path, VKI_S_IFREG | VKI_S_IRUSR);
}

static void draw(void *start, size_t size)
{
    random_note_use();
    fill(start, size);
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
    enum { AT_RANDOM_SIZE = 16 };
    if (!options.supplies_random_bytes)
        return;
    char path[VKI_PATH_MAX];
    VG_(snprintf)(path, sizeof path, "%s/" ENGINE_KEY_FILE, options.scratch);
    int file = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    if (file < 0 || VG_(read)(file, &key, sizeof key) != ENGINE_KEY_SIZE) {
        VG_(fmsg)("the engine cannot read %s\n", path);
        VG_(exit)(1);
    }
    VG_(close)(file);
    VG_(snprintf)(drawn_path, sizeof drawn_path, "%s/drawn", options.scratch);
    stream.id = options.random_stream;
    if (address_space_random_bytes())
        fill(address_space_random_bytes(), AT_RANDOM_SIZE);
    VG_(atfork)(before_fork, NULL, after_fork_in_child);
}

/* Such a file may be another run's, which a check for a free name must not find. */
static bool is_new_file(UInt number, const UWord *arguments)
{
    enum { BIRTH_TIME = 0x800 };
    size_t index = path_arguments_first(number);
    struct vki_statx status = {0};
    SYSTEM_CALL(__NR_statx, index > 0 ? arguments[0] : (UWord)VKI_AT_FDCWD, arguments[index], 0,
                BIRTH_TIME, (Addr)&status);
    return is_readable(arguments[index], 1) && *(const char *)arguments[index] &&
           status.stx_btime.tv_sec * 1000000 + status.stx_btime.tv_nsec / 1000 >= options.since_us;
}

static bool may_use_random_name(UInt number, const UWord *arguments)
{
    if (marks_is_file_check(number, arguments) || path_arguments_is_lstat(number, arguments))
        return has_drawn && is_new_file(number, arguments);
    Addr created = path_arguments_created(number, arguments);
    if (!created)
        return false;
    char start[sizeof "/dev/shm/"];
    read_string(created, start, sizeof start);
    bool is_device = skip_prefix(start, "/dev/") && !skip_prefix(start, "/dev/shm/");
    return !is_device && (has_drawn || !sr_isError(SYSTEM_CALL(__NR_access, (Addr)drawn_path)));
}

void random_before_system_call(UInt number, const UWord *arguments)
{
    static bool has_turn;
    if (!options.supplies_random_bytes)
        return;
    /* Two runs with one key would make up the same names, so they take turns from here on. */
    if (!has_turn && may_use_random_name(number, arguments)) {
        char answer[VKI_PATH_MAX];
        channel_ask(ENGINE_MAY_CREATE, "", answer);
        has_turn = true;
    }
    /* No child has number 0, so that is left for the next program. */
    if (number == __NR_execve || number == __NR_execveat) {
        char id[sizeof "0123456789abcdef"];
        VG_(sprintf)(id, "%lx", hash_mix(stream.id, 0));
        options_pass_on("--engine-stream=", id);
    }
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

static void answer_getrandom(void *start, size_t size, UWord flags)
{
    enum { DOES_NOT_BLOCK = 1 };
    static bool has_answered;
    bool is_for_libc = !has_answered && size == LIBC_BYTES && flags == DOES_NOT_BLOCK;
    has_answered = true;
    if (is_for_libc)
        fill(start, size);
    else
        draw(start, size);
}

/* The next run would make up the same id, and PHP fails if its file is still there. */
static void report_session(const UWord *arguments, Int descriptor)
{
    char path[VKI_PATH_MAX];
    struct vki_stat status;
    read_string(arguments[1], path, sizeof path);
    if (!skip_prefix(file_name_of(path), "sess_") ||
        sr_isError(SYSTEM_CALL(__NR_fstat, (UWord)descriptor, (Addr)&status)) ||
        status.st_size != 0)
        return;
    char number[sizeof "2147483647"];
    VG_(sprintf)(number, "%d", descriptor);
    channel_ask(ENGINE_NEW_SESSION, number, path);
}

/* The kernel has checked the arguments, and its bytes are overwritten. */
void random_after_system_call(UInt number, const UWord *arguments, SysRes result)
{
    if (!options.supplies_random_bytes || sr_isError(result) || sr_Res(result) == 0)
        return;
    if (number == __NR_openat && (arguments[2] & VKI_O_CREAT) && hooks_php_code() != 0)
        report_session(arguments, (Int)sr_Res(result));
    else if (number == __NR_getrandom)
        answer_getrandom((void *)arguments[0], sr_Res(result), (UInt)arguments[2]);
    else if ((number == __NR_read || number == __NR_pread64) && is_random_device(arguments[0]))
        draw((void *)arguments[1], sr_Res(result));
    else if ((number == __NR_readv || number == __NR_preadv || number == __NR_preadv2) &&
             is_random_device(arguments[0]))
        draw_into_pieces((const struct vki_iovec *)arguments[1], sr_Res(result));
}

uint32_t random_draw_number(void)
{
    uint32_t value = 0;
    draw(&value, sizeof value);
    return value;
}

/* Valgrind wants 32 bits, and above them the flag that means success. */
static ULong draw_for_instruction(void)
{
    return 1ULL << 32 | random_draw_number();
}

WRAPPER(ULong, amd64g_dirtyhelper_RDRAND, (void))
{
    return options.supplies_random_bytes ? draw_for_instruction()
                                         : __real_amd64g_dirtyhelper_RDRAND();
}

WRAPPER(ULong, amd64g_dirtyhelper_RDSEED, (void))
{
    return options.supplies_random_bytes ? draw_for_instruction()
                                         : __real_amd64g_dirtyhelper_RDSEED();
}

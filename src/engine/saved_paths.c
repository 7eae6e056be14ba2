#include "engine/saved_paths.h"

#include "engine/channel.h"
#include "engine/fixed_paths.h"

/* A word with no underscore is passed over at once. */
static bool has_underscore(uint64_t word)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    word ^= ones * '_';
    return (word - ones) & ~word & ones << 7;
}

static bool holds_fixed_path(const char *bytes, size_t size)
{
    enum { LENGTH = sizeof ENGINE_PATH_START - 1 };
    for (size_t i = 0; i + LENGTH <= size; i++) {
        if (!has_underscore(*(const LooseWord *)(bytes + i + 1)))
            i += sizeof(LooseWord) - 1;
        else if (bytes_are_equal(bytes + i, ENGINE_PATH_START, LENGTH))
            return true;
    }
    return false;
}

static bool pieces_hold_fixed_path(const struct vki_iovec *pieces, size_t size)
{
    for (; size > 0; pieces++) {
        size_t part = MIN(size, pieces->iov_len);
        if (holds_fixed_path(pieces->iov_base, part))
            return true;
        size -= part;
    }
    return false;
}

/* A file that is appended to is a log, to which others may be writing. */
static void report(UWord descriptor, const struct vki_stat *status)
{
    static UWord last_device, last_inode;
    if ((status->st_dev == last_device && status->st_ino == last_inode) ||
        (sr_Res(SYSTEM_CALL(__NR_fcntl, descriptor, VKI_F_GETFL)) & VKI_O_APPEND))
        return;
    last_device = status->st_dev;
    last_inode = status->st_ino;
    char number[sizeof "2147483647"];
    char answer[VKI_PATH_MAX];
    VG_(sprintf)(number, "%d", (Int)descriptor);
    channel_ask(ENGINE_SAVED_PATH, number, answer);
}

void saved_paths_after_system_call(UInt number, const UWord *arguments, SysRes result)
{
    bool is_whole = number == __NR_write || number == __NR_pwrite64;
    bool is_in_pieces = number == __NR_writev || number == __NR_pwritev || number == __NR_pwritev2;
    if ((!is_whole && !is_in_pieces) || sr_isError(result) || !fixed_paths_are_used())
        return;
    /* The kernel does not read what is written to /dev/null, so it may not be there. */
    struct vki_stat status;
    if (sr_isError(SYSTEM_CALL(__NR_fstat, arguments[0], (Addr)&status)) ||
        !VKI_S_ISREG(status.st_mode) || status.st_nlink == 0)
        return;
    if (is_whole ? holds_fixed_path((const char *)arguments[1], sr_Res(result))
                 : pieces_hold_fixed_path((const struct vki_iovec *)arguments[1], sr_Res(result)))
        report(arguments[0], &status);
}

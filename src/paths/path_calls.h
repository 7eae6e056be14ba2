/*
 * Which arguments of system calls are paths. The engine and the supervisor both include this, after
 * their own header of system call numbers.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CALL_ARGUMENT_COUNT = 6 };

/* What a call does if its path ends in a symbolic link. */
typedef enum { LINK_FOLLOWED, LINK_ITSELF, LINK_BY_AT_FLAGS, LINK_BY_OPEN_FLAGS } LinkHandling;

typedef struct {
    uint8_t paths;       /* a bit for each argument that is one */
    bool has_folders;    /* each path follows the descriptor of the folder that it starts from */
    uint8_t link;        /* a LinkHandling */
    uint8_t flags_index; /* of the argument that decides that */
} PathCall;

#define PATH(index) (1U << (index))

/* Not every header has names for these. */
enum { NR_OPENAT2 = 437, NR_FCHMODAT2 = 452, NR_FILE_GETATTR = 468, NR_FILE_SETATTR = 469 };

/* clang-format off */
static const PathCall path_calls[] = {
    [__NR_acct] = {.paths = PATH(0)},        [__NR_chdir] = {.paths = PATH(0)},
    [__NR_chroot] = {.paths = PATH(0)},      [__NR_execve] = {.paths = PATH(0)},
    [__NR_getxattr] = {.paths = PATH(0)},    [__NR_listxattr] = {.paths = PATH(0)},
    [__NR_removexattr] = {.paths = PATH(0)}, [__NR_setxattr] = {.paths = PATH(0)},
    [__NR_statfs] = {.paths = PATH(0)},      [__NR_truncate] = {.paths = PATH(0)},
    [__NR_umount2] = {.paths = PATH(0)},     [__NR_mount] = {.paths = PATH(0) | PATH(1)},
    [__NR_inotify_add_watch] = {.paths = PATH(1)},

    [__NR_lgetxattr] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_llistxattr] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_lremovexattr] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_lsetxattr] = {PATH(0), false, LINK_ITSELF, 0},

    [__NR_faccessat] = {PATH(1), true, LINK_FOLLOWED, 0},
    [__NR_fanotify_mark] = {PATH(4), true, LINK_FOLLOWED, 0},
    [__NR_fchmodat] = {PATH(1), true, LINK_FOLLOWED, 0},
    [NR_OPENAT2] = {PATH(1), true, LINK_FOLLOWED, 0},
    [__NR_linkat] = {PATH(1) | PATH(3), true, LINK_ITSELF, 0},
    [__NR_mkdirat] = {PATH(1), true, LINK_ITSELF, 0},
    [__NR_mknodat] = {PATH(1), true, LINK_ITSELF, 0},
    [__NR_name_to_handle_at] = {PATH(1), true, LINK_ITSELF, 0},
    [__NR_readlinkat] = {PATH(1), true, LINK_ITSELF, 0},
    [__NR_renameat] = {PATH(1) | PATH(3), true, LINK_ITSELF, 0},
    [__NR_renameat2] = {PATH(1) | PATH(3), true, LINK_ITSELF, 0},
    [__NR_symlinkat] = {PATH(2), true, LINK_ITSELF, 0},
    [__NR_unlinkat] = {PATH(1), true, LINK_ITSELF, 0},
    [__NR_execveat] = {PATH(1), true, LINK_BY_AT_FLAGS, 4},
    [__NR_faccessat2] = {PATH(1), true, LINK_BY_AT_FLAGS, 3},
    [NR_FCHMODAT2] = {PATH(1), true, LINK_BY_AT_FLAGS, 3},
    [__NR_fchownat] = {PATH(1), true, LINK_BY_AT_FLAGS, 4},
    [NR_FILE_GETATTR] = {PATH(1), true, LINK_BY_AT_FLAGS, 4},
    [NR_FILE_SETATTR] = {PATH(1), true, LINK_BY_AT_FLAGS, 4},
    [__NR_newfstatat] = {PATH(1), true, LINK_BY_AT_FLAGS, 3},
    [__NR_statx] = {PATH(1), true, LINK_BY_AT_FLAGS, 2},
    [__NR_utimensat] = {PATH(1), true, LINK_BY_AT_FLAGS, 3},
    [__NR_openat] = {PATH(1), true, LINK_BY_OPEN_FLAGS, 2},

#ifdef __NR_open /* Newer architectures lack these. */
    [__NR_access] = {.paths = PATH(0)}, [__NR_chmod] = {.paths = PATH(0)},
    [__NR_chown] = {.paths = PATH(0)},  [__NR_creat] = {.paths = PATH(0)},
    [__NR_stat] = {.paths = PATH(0)},   [__NR_utime] = {.paths = PATH(0)},
    [__NR_utimes] = {.paths = PATH(0)},
    [__NR_futimesat] = {PATH(1), true, LINK_FOLLOWED, 0},
    [__NR_lchown] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_link] = {PATH(0) | PATH(1), false, LINK_ITSELF, 0},
    [__NR_lstat] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_mkdir] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_mknod] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_readlink] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_rename] = {PATH(0) | PATH(1), false, LINK_ITSELF, 0},
    [__NR_rmdir] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_symlink] = {PATH(1), false, LINK_ITSELF, 0},
    [__NR_unlink] = {PATH(0), false, LINK_ITSELF, 0},
    [__NR_open] = {PATH(0), false, LINK_BY_OPEN_FLAGS, 1},
#endif
};
/* clang-format on */

enum { PATH_CALL_LIMIT = sizeof path_calls / sizeof *path_calls };

static inline PathCall path_call_find(uint64_t number)
{
    return number < PATH_CALL_LIMIT ? path_calls[number] : (PathCall){0};
}

/* Whether it only asks about a file, as a mark does. */
static inline bool path_call_is_check(uint64_t number)
{
#ifdef __NR_open
    if (number == __NR_access || number == __NR_stat)
        return true;
#endif
    return number == __NR_faccessat || number == __NR_faccessat2 || number == __NR_newfstatat ||
           number == __NR_statx;
}

/* Of the common calls, those that can change no file. */
static inline bool path_call_only_reads(uint64_t number)
{
#ifdef __NR_open
    if (number == __NR_lstat || number == __NR_readlink)
        return true;
#endif
    return path_call_is_check(number) || number == __NR_readlinkat || number == __NR_statfs ||
           number == __NR_chdir || number == __NR_execve || number == __NR_getxattr ||
           number == __NR_lgetxattr;
}

/* `flags` is the argument at the call's flags_index. */
static inline bool path_call_follows_link(PathCall call, uint64_t flags)
{
    enum { AT_LINK_ITSELF = 0x100, OPEN_EXCLUSIVE = 0200 };
#if defined(__x86_64__)
    enum { OPEN_LINK_ITSELF = 0400000 };
#elif defined(__aarch64__)
    enum { OPEN_LINK_ITSELF = 0100000 };
#else
    enum { OPEN_LINK_ITSELF = O_NOFOLLOW };
#endif
    return call.link == LINK_FOLLOWED ||
           (call.link == LINK_BY_AT_FLAGS && !(flags & AT_LINK_ITSELF)) ||
           (call.link == LINK_BY_OPEN_FLAGS && !(flags & (OPEN_EXCLUSIVE | OPEN_LINK_ITSELF)));
}

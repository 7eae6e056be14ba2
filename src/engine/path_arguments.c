#include "engine/path_arguments.h"

#include "engine/fixed_paths.h"
#include "engine/pages.h"
#include "engine/text.h"

enum { ARGUMENT_COUNT = 6, DOES_NOT_FOLLOW_LINKS = 0x100 };

/* Not every valgrind has names for these. */
enum { NR_OPENAT2 = 437, NR_FCHMODAT2 = 452, NR_FILE_GETATTR = 468, NR_FILE_SETATTR = 469 };

/* A bit for each argument that is a path. AT is for one that follows a folder's descriptor. */
#define PATH(index) (1U << (index))
#define AT(index) (PATH(index) | PATH(index) << ARGUMENT_COUNT)
enum { CREATES = 1 << 2 * ARGUMENT_COUNT }; /* its last path */

/* clang-format off */
static const uint16_t paths_of_call[] = {
    [__NR_access] = PATH(0), [__NR_acct] = PATH(0), [__NR_chdir] = PATH(0), [__NR_chmod] = PATH(0),
    [__NR_chown] = PATH(0), [__NR_chroot] = PATH(0), [__NR_execve] = PATH(0),
    [__NR_getxattr] = PATH(0), [__NR_lchown] = PATH(0), [__NR_lgetxattr] = PATH(0),
    [__NR_listxattr] = PATH(0), [__NR_llistxattr] = PATH(0), [__NR_lremovexattr] = PATH(0),
    [__NR_lsetxattr] = PATH(0), [__NR_lstat] = PATH(0), [__NR_open] = PATH(0),
    [__NR_readlink] = PATH(0), [__NR_removexattr] = PATH(0), [__NR_rmdir] = PATH(0),
    [__NR_setxattr] = PATH(0), [__NR_stat] = PATH(0), [__NR_statfs] = PATH(0),
    [__NR_truncate] = PATH(0), [__NR_umount2] = PATH(0), [__NR_unlink] = PATH(0),
    [__NR_utime] = PATH(0), [__NR_utimes] = PATH(0),
    [__NR_inotify_add_watch] = PATH(1), [__NR_mount] = PATH(0) | PATH(1),

    [__NR_execveat] = AT(1), [__NR_faccessat] = AT(1), [__NR_faccessat2] = AT(1),
    [__NR_fchmodat] = AT(1), [NR_FCHMODAT2] = AT(1), [__NR_fchownat] = AT(1),
    [NR_FILE_GETATTR] = AT(1), [NR_FILE_SETATTR] = AT(1), [__NR_futimesat] = AT(1),
    [__NR_name_to_handle_at] = AT(1), [__NR_newfstatat] = AT(1), [__NR_openat] = AT(1),
    [NR_OPENAT2] = AT(1), [__NR_readlinkat] = AT(1), [__NR_statx] = AT(1), [__NR_unlinkat] = AT(1),
    [__NR_utimensat] = AT(1), [__NR_fanotify_mark] = AT(4),

    [__NR_creat] = PATH(0) | CREATES,
    [__NR_mkdir] = PATH(0) | CREATES,             [__NR_mkdirat] = AT(1) | CREATES,
    [__NR_mknod] = PATH(0) | CREATES,             [__NR_mknodat] = AT(1) | CREATES,
    [__NR_link] = PATH(0) | PATH(1) | CREATES,    [__NR_linkat] = AT(1) | AT(3) | CREATES,
    [__NR_symlink] = PATH(0) | PATH(1) | CREATES, [__NR_symlinkat] = PATH(0) | AT(2) | CREATES,
    [__NR_rename] = PATH(0) | PATH(1) | CREATES,  [__NR_renameat] = AT(1) | AT(3) | CREATES,
    [__NR_renameat2] = AT(1) | AT(3) | CREATES,
};
/* clang-format on */

/* A system call as the kernel is to get it. */
typedef struct {
    UWord arguments[ARGUMENT_COUNT];
    char paths[2][VKI_PATH_MAX];
} Call;

/* For a call that may block, which valgrind makes from the thread's registers. */
typedef struct {
    Call call;
    VexGuestAMD64State *swapped; /* while its registers hold the call's arguments */
} Pending;

static Pending *pending; /* by ThreadId */

/* In the thread's first shadow state, which follows the real one: its Pending, or NULL. */
enum { PENDING_OFFSET = sizeof(Addr) };

static unsigned paths_of(UWord number)
{
    return number < COUNT_OF(paths_of_call) ? paths_of_call[number] : 0;
}

size_t path_arguments_first(UInt number)
{
    return (size_t)__builtin_ctz(paths_of(number));
}

Addr path_arguments_opened(UInt number, const UWord *arguments)
{
    return number == __NR_open || number == __NR_openat ? arguments[path_arguments_first(number)]
                                                        : 0;
}

static bool names_socket(UWord number, const UWord *arguments)
{
    return (number == __NR_bind || number == __NR_connect) &&
           (UInt)arguments[2] > sizeof(vki_sa_family_t) &&
           is_readable(arguments[1], (UInt)arguments[2]) &&
           ((const struct vki_sockaddr_un *)arguments[1])->sun_family == VKI_AF_UNIX;
}

Addr path_arguments_created(UInt number, const UWord *arguments)
{
    if (path_arguments_opened(number, arguments)) {
        size_t index = path_arguments_first(number);
        return arguments[index + 1] & VKI_O_CREAT ? arguments[index] : 0;
    }
    if (number == __NR_bind && names_socket(number, arguments))
        return arguments[1] + sizeof(vki_sa_family_t);
    unsigned paths = paths_of(number) % PATH(ARGUMENT_COUNT);
    return paths_of(number) & CREATES ? arguments[31 - __builtin_clz(paths)] : 0;
}

bool path_arguments_is_lstat(UInt number, const UWord *arguments)
{
    return number == __NR_lstat ||
           (number == __NR_newfstatat && (arguments[3] & DOES_NOT_FOLLOW_LINKS)) ||
           (number == __NR_statx && (arguments[2] & DOES_NOT_FOLLOW_LINKS));
}

static bool change_socket_address(Call *call)
{
    struct vki_sockaddr_un *address = (struct vki_sockaddr_un *)call->paths[0];
    char path[sizeof address->sun_path + 1];
    size_t size = (UInt)call->arguments[2] - sizeof address->sun_family;
    read_string(call->arguments[1] + sizeof address->sun_family, path, MIN(size + 1, sizeof path));
    if (!fixed_paths_to_real(VKI_AT_FDCWD, path, call->paths[1]) ||
        VG_(strlen)(call->paths[1]) >= sizeof address->sun_path)
        return false;
    address->sun_family = VKI_AF_UNIX;
    VG_(strcpy)(address->sun_path, call->paths[1]);
    call->arguments[1] = (Addr)address;
    call->arguments[2] = sizeof *address;
    return true;
}

/* A relative target is looked up from the link's folder. */
static bool change_target(UWord number, const UWord *arguments, char real[VKI_PATH_MAX])
{
    char path[VKI_PATH_MAX];
    read_string(arguments[number == __NR_symlink ? 1 : 2], path, sizeof path);
    char *name = (char *)file_name_of(path);
    read_string(arguments[0], name, sizeof path - (size_t)(name - path));
    return (*name == '/' || VG_(strstr)(name, "../_") || VG_(strstr)(name, "_tree")) &&
           fixed_paths_to_real(number == __NR_symlink ? VKI_AT_FDCWD : (int)arguments[1],
                               *name == '/' ? name : path, real);
}

/* False if the call can go to the kernel as it is. */
static bool change_paths(UWord number, const UWord *arguments, Call *call)
{
    __builtin_memcpy(call->arguments, arguments, sizeof call->arguments);
    if (names_socket(number, arguments))
        return change_socket_address(call);
    size_t changed = 0;
    for (size_t i = 0; i < ARGUMENT_COUNT; i++) {
        if (!(paths_of(number) & PATH(i)))
            continue;
        char path[VKI_PATH_MAX];
        read_string(arguments[i], path, sizeof path);
        bool is_target = i == 0 && (number == __NR_symlink || number == __NR_symlinkat);
        int folder = (paths_of(number) & AT(i)) == AT(i) ? (int)arguments[i - 1] : VKI_AT_FDCWD;
        if (is_target ? change_target(number, arguments, call->paths[changed])
                      : fixed_paths_to_real(folder, path, call->paths[changed]))
            call->arguments[i] = (Addr)call->paths[changed++];
    }
    return changed > 0;
}

static bool may_need_change(UWord number)
{
    return (paths_of(number) || number == __NR_bind || number == __NR_connect) &&
           fixed_paths_are_used();
}

/* Apart, so that other calls need no room for a Call on valgrind's small signal stack. */
static __attribute__((noinline)) SysRes call_with_real_paths(UWord number, const UWord *arguments)
{
    Call call;
    return system_call_unchanged(number, change_paths(number, arguments, &call) ? call.arguments
                                                                                : arguments);
}

WRAPPER(SysRes, vgPlain_do_syscall,
        (UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f, UWord g UNUSED,
         UWord h UNUSED))
{
    const UWord arguments[] = {a, b, c, d, e, f};
    return may_need_change(number) ? call_with_real_paths(number, arguments)
                                   : system_call_unchanged(number, arguments);
}

SysRes system_call_unchanged(UWord number, const UWord arguments[6])
{
    return __real_vgPlain_do_syscall(number, arguments[0], arguments[1], arguments[2], arguments[3],
                                     arguments[4], arguments[5], 0, 0);
}

void path_arguments_init(void)
{
    pending = pages_allocate(VG_N_THREADS * sizeof *pending);
}

void path_arguments_prepare(ThreadId thread, UInt number, const UWord *arguments,
                            const char *substitute)
{
    Pending *own = &pending[thread];
    if (substitute) {
        __builtin_memcpy(own->call.arguments, arguments, sizeof own->call.arguments);
        own->call.arguments[path_arguments_first(number)] =
            (Addr)VG_(strcpy)(own->call.paths[0], substitute);
    } else if (!may_need_change(number) || !change_paths(number, arguments, &own->call)) {
        own = NULL;
    }
    VG_(set_shadow_regs_area)(thread, 1, PENDING_OFFSET, sizeof(Addr), (const UChar *)&own);
}

static void swap_arguments(Pending *own, VexGuestAMD64State *state)
{
    ULong *registers[] = {&state->guest_RDI, &state->guest_RSI, &state->guest_RDX,
                          &state->guest_R10, &state->guest_R8,  &state->guest_R9};
    for (size_t i = 0; i < ARGUMENT_COUNT; i++) {
        UWord value = *registers[i];
        *registers[i] = own->call.arguments[i];
        own->call.arguments[i] = value;
    }
    own->swapped = own->swapped ? NULL : state;
}

/* Other threads run meanwhile, so this touches only what is the thread's own. */
WRAPPER(UWord, vgModuleLocal_do_syscall_for_client_WRK,
        (Word number, VexGuestAMD64State *state, const void *mask, void *old_mask, Word mask_size))
{
    Pending *own = *(Pending **)((char *)(state + 1) + PENDING_OFFSET);
    if (own)
        swap_arguments(own, state);
    UWord error =
        __real_vgModuleLocal_do_syscall_for_client_WRK(number, state, mask, old_mask, mask_size);
    if (own)
        swap_arguments(own, state);
    return error;
}

/* After a signal, the call above does not return. */
WRAPPER(void, vgPlain_fixup_guest_state_after_syscall_interrupted,
        (ThreadId thread, Addr place, SysRes result, Bool restarts, void *context))
{
    if (pending[thread].swapped)
        swap_arguments(&pending[thread], pending[thread].swapped);
    __real_vgPlain_fixup_guest_state_after_syscall_interrupted(thread, place, result, restarts,
                                                               context);
}

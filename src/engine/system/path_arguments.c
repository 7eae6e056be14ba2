#include "engine/system/path_arguments.h"

#include "engine/core/channel.h"
#include "engine/core/guest.h"
#include "engine/core/options.h"
#include "engine/core/own_files.h"
#include "engine/core/pages.h"
#include "engine/core/text.h"
#include "engine/core/thread_limit.h"
#include "engine/protocol.h"
#include "paths/path_calls.h"
#include "paths/redirection.h"

/* A system call as the kernel is to get it. */
typedef struct {
    UWord arguments[CALL_ARGUMENT_COUNT];
    char paths[2][VKI_PATH_MAX];
} Call;

/* For a call that may block, which valgrind makes from the thread's registers. */
typedef struct {
    Call call;
    GuestState *changed; /* while its registers hold the call's arguments */
    UWord originals[CALL_ARGUMENT_COUNT];
} Pending;

static Pending **pending; /* by ThreadId, once the thread has needed one */

static bool has_redirected; /* since benchcli was last told */

static SysRes system_call_unchanged(UWord number, const UWord arguments[CALL_ARGUMENT_COUNT]);

static size_t read_link(const char *path, char target[REDIRECTION_PATH_SIZE])
{
    SysRes result = system_call_unchanged(
        __NR_readlinkat, (UWord[CALL_ARGUMENT_COUNT]){(UWord)VKI_AT_FDCWD, (Addr)path, (Addr)target,
                                                      VKI_PATH_MAX - 1});
    return sr_isError(result) ? 0 : sr_Res(result);
}

/* NULL if the run has no checkout. Valgrind opens the program before it reads a tool's options. */
static const Redirection *find_redirection(void)
{
    enum { SHARED_LIMIT = 10 };
    static const char *shared[SHARED_LIMIT + 1];
    static Redirection redirection;
    if (!redirection.read_link && VG_(args_for_valgrind) && VG_(args_the_exename)) {
        redirection = (Redirection){options_find(ENGINE_WORK_TREE_OPTION),
                                    options_find(ENGINE_CHECKOUT_OPTION), shared, read_link};
        Word position = 0;
        shared[0] = own_files_engine();
        shared[1] = own_files_preload();
        for (size_t i = 2; i < SHARED_LIMIT; i++)
            shared[i] = options_next(ENGINE_SHARED_OPTION, &position);
    }
    return redirection.checkout ? &redirection : NULL;
}

/* Gives the length of the folder that a path starts from, which is 0 for an absolute one. */
static size_t find_start(int folder, const char *path, char start[VKI_PATH_MAX])
{
    char link[sizeof "/proc/thread-self/fd/-2147483648"];
    VG_(sprintf)
    (link, folder == VKI_AT_FDCWD ? "/proc/thread-self/cwd" : "/proc/thread-self/fd/%d", folder);
    size_t length = *path == '/' ? 0 : read_link(link, start);
    start[length] = '\0';
    return length;
}

bool path_arguments_redirect(int folder, const char *path, bool follows_link,
                             char real[VKI_PATH_MAX])
{
    if (!find_redirection() || !*path)
        return false;
    find_start(folder, path, real);
    bool is_redirected = (*path == '/' || *real == '/') &&
                         redirection_resolve(find_redirection(), path, follows_link, real);
    has_redirected |= is_redirected;
    return is_redirected;
}

static void send_used_path(int folder, const char *path)
{
    char start[VKI_PATH_MAX];
    size_t length = find_start(folder, path, start);
    start[length] = '/';
    channel_send(ENGINE_USED_PATH, start, MIN(length + 1, ENGINE_BODY_LIMIT), path);
}

void path_arguments_start_program(void)
{
    if (find_redirection())
        send_used_path(VKI_AT_FDCWD, VG_(args_the_exename));
}

void path_arguments_after_system_call(const SystemCall *call)
{
    PathCall kind = path_call_find(call->number);
    if (kind.paths && !sr_isError(call->result) && find_redirection()) {
        size_t index = path_arguments_first(call->number);
        char path[VKI_PATH_MAX];
        read_string(call->arguments[index], path, sizeof path);
        if (*path)
            send_used_path(kind.has_folders ? (int)call->arguments[index - 1] : VKI_AT_FDCWD, path);
    }
    if (has_redirected)
        channel_send(ENGINE_REDIRECTED, NULL, 0, NULL);
    has_redirected = false;
}

size_t path_arguments_first(UInt number)
{
    return (size_t)__builtin_ctz(path_call_find(number).paths);
}

bool path_arguments_follows_link(UInt number, const UWord *arguments)
{
    PathCall call = path_call_find(number);
    return path_call_follows_link(call, arguments[call.flags_index]);
}

Addr path_arguments_opened(const SystemCall *call)
{
    return path_call_find(call->number).link == LINK_BY_OPEN_FLAGS
               ? call->arguments[path_arguments_first(call->number)]
               : 0;
}

static bool names_socket(UWord number, const UWord *arguments)
{
    return (number == __NR_bind || number == __NR_connect) &&
           (UInt)arguments[2] > sizeof(vki_sa_family_t) &&
           is_readable(arguments[1], (UInt)arguments[2]) &&
           ((const struct vki_sockaddr_un *)arguments[1])->sun_family == VKI_AF_UNIX;
}

static bool change_socket_address(Call *call)
{
    struct vki_sockaddr_un *address = (struct vki_sockaddr_un *)call->paths[0];
    char path[sizeof address->sun_path + 1];
    size_t size = (UInt)call->arguments[2] - sizeof address->sun_family;
    read_string(call->arguments[1] + sizeof address->sun_family, path, MIN(size + 1, sizeof path));
    if (!path_arguments_redirect(VKI_AT_FDCWD, path, true, call->paths[1]))
        return false;
    /* The kernel refuses an address that has become too long. */
    size = MIN(VG_(strlen)(call->paths[1]), sizeof address->sun_path) + 1;
    address->sun_family = VKI_AF_UNIX;
    copy_bytes(call->paths[0] + sizeof address->sun_family, call->paths[1], size);
    call->arguments[1] = (Addr)address;
    call->arguments[2] = sizeof address->sun_family + size;
    return true;
}

/* False if the call can go to the kernel as it is. */
static bool change_paths(UWord number, const UWord *arguments, Call *call)
{
    __builtin_memcpy(call->arguments, arguments, sizeof call->arguments);
    if (names_socket(number, arguments))
        return change_socket_address(call);
    PathCall kind = path_call_find(number);
    size_t changed = 0;
    for (size_t i = 0; i < CALL_ARGUMENT_COUNT; i++) {
        if (!(kind.paths & PATH(i)))
            continue;
        char path[VKI_PATH_MAX];
        read_string(arguments[i], path, sizeof path);
        if (path_arguments_redirect(kind.has_folders ? (int)arguments[i - 1] : VKI_AT_FDCWD, path,
                                    path_arguments_follows_link((UInt)number, arguments),
                                    call->paths[changed]))
            call->arguments[i] = (Addr)call->paths[changed++];
    }
    return changed > 0;
}

static bool may_need_change(UWord number)
{
    return (path_call_find(number).paths || number == __NR_bind || number == __NR_connect) &&
           find_redirection();
}

/* Apart, so that other calls need no room for a Call on valgrind's small signal stack. */
static __attribute__((noinline)) SysRes call_redirected(UWord number, const UWord *arguments)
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
    return may_need_change(number) ? call_redirected(number, arguments)
                                   : system_call_unchanged(number, arguments);
}

static SysRes system_call_unchanged(UWord number, const UWord arguments[CALL_ARGUMENT_COUNT])
{
    return __real_vgPlain_do_syscall(number, arguments[0], arguments[1], arguments[2], arguments[3],
                                     arguments[4], arguments[5], 0, 0);
}

void path_arguments_init(void)
{
    pending = pages_allocate(thread_limit * sizeof(Pending *));
}

static bool opens_preload(const SystemCall *call)
{
    Addr opened = path_arguments_opened(call);
    size_t size = opened ? VG_(strlen)(own_files_preload_name()) + 1 : 0;
    return opened && is_readable(opened, size) &&
           bytes_are_equal((const void *)opened, own_files_preload_name(), size);
}

void path_arguments_prepare(const SystemCall *call, const char *substitute)
{
    if (opens_preload(call))
        substitute = own_files_preload();
    if (!pending[call->thread] && (substitute || may_need_change(call->number)))
        pending[call->thread] = VG_(calloc)("path_arguments", 1, sizeof(Pending));
    Pending *own = pending[call->thread];
    if (substitute) {
        __builtin_memcpy(own->call.arguments, call->arguments, sizeof own->call.arguments);
        own->call.arguments[path_arguments_first(call->number)] =
            (Addr)VG_(strcpy)(own->call.paths[0], substitute);
    } else if (!may_need_change(call->number) ||
               !change_paths(call->number, call->arguments, &own->call)) {
        own = NULL;
    }
    guest_write(call->thread, SHADOW_PENDING_CALL, (Addr)own);
}

static void change_registers(Pending *own, GuestState *guest)
{
    for (size_t i = 0; i < CALL_ARGUMENT_COUNT; i++) {
        Addr *place = guest_register(guest, guest_system_call_arguments[i]);
        own->originals[i] = *place;
        *place = own->call.arguments[i];
    }
    own->changed = guest;
}

/* On Arm the first of them may hold the result by now. */
static void restore_registers(Pending *own)
{
    for (size_t i = 0; own && own->changed && i < CALL_ARGUMENT_COUNT; i++) {
        Addr *place = guest_register(own->changed, guest_system_call_arguments[i]);
        if (*place == own->call.arguments[i])
            *place = own->originals[i];
    }
    if (own)
        own->changed = NULL;
}

/* Other threads run meanwhile, so this touches only what is the thread's own. */
WRAPPER(UWord, vgModuleLocal_do_syscall_for_client_WRK,
        (Word number, GuestState *guest, const void *mask, void *old_mask, Word mask_size))
{
    Pending *own = (Pending *)*guest_register(guest, SHADOW_PENDING_CALL);
    if (own)
        change_registers(own, guest);
    UWord error =
        __real_vgModuleLocal_do_syscall_for_client_WRK(number, guest, mask, old_mask, mask_size);
    restore_registers(own);
    return error;
}

/* After a signal, the call above does not return. */
WRAPPER(void, vgPlain_fixup_guest_state_after_syscall_interrupted,
        (ThreadId thread, Addr place, SysRes result, Bool restarts, void *context))
{
    restore_registers(pending[thread]);
    __real_vgPlain_fixup_guest_state_after_syscall_interrupted(thread, place, result, restarts,
                                                               context);
}

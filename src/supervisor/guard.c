#include "supervisor/guard.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "paths/path_calls.h"

static Redirection redirection;
static GMutex lock; /* held until there is a listener, and for `first_refused` */
static Descriptor listener = -1;
static char first_refused[REDIRECTION_PATH_SIZE];

static size_t read_link(const char *path, char target[REDIRECTION_PATH_SIZE])
{
    ssize_t length = readlink(path, target, REDIRECTION_PATH_SIZE - 1);
    return (size_t)MAX(length, 0);
}

static bool is_allowed(const struct seccomp_notif *call, PathCall kind, size_t index)
{
    g_autofree char *memory_path = g_strdup_printf("/proc/%u/mem", call->pid);
    g_auto(Descriptor) memory = open(memory_path, O_RDONLY | O_CLOEXEC);
    char path[REDIRECTION_PATH_SIZE] = "";
    if (pread(memory, path, sizeof path - 1, (off_t)call->data.args[index]) <= 0 || !*path)
        return true;
    int folder = kind.has_folders ? (int)call->data.args[index - 1] : AT_FDCWD;
    g_autofree char *link = folder == AT_FDCWD
                                ? g_strdup_printf("/proc/%u/cwd", call->pid)
                                : g_strdup_printf("/proc/%u/fd/%d", call->pid, folder);
    char resolved[REDIRECTION_PATH_SIZE];
    resolved[read_link(link, resolved)] = '\0';
    bool follows_link = path_call_follows_link(kind, call->data.args[kind.flags_index]);
    if (!redirection_resolve(&redirection, path, follows_link, resolved))
        return true;
    if (!*first_refused)
        g_strlcpy(first_refused, path, sizeof first_refused);
    return false;
}

static void *answer_calls(void *unused G_GNUC_UNUSED)
{
    for (bool is_open = true; is_open;) {
        g_mutex_lock(&lock);
        g_mutex_unlock(&lock);
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) {
            is_open = errno == EINTR || errno == ENOENT;
            continue;
        }
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
        PathCall kind = path_call_find((uint64_t)call.data.nr);
        struct seccomp_notif_resp answer = {call.id, 0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        for (size_t i = 0; i < CALL_ARGUMENT_COUNT; i++)
            if ((kind.paths & PATH(i)) && !is_allowed(&call, kind, i))
                answer = (struct seccomp_notif_resp){call.id, 0, -EACCES, 0};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return NULL;
}

/* The thread that answers starts first, as the filter is for the caller and its later children. */
bool guard_start(const char *const *paths)
{
    redirection = (Redirection){paths[0], paths[1], paths + 2, read_link};
    struct sock_filter steps[2 * PATH_CALL_LIMIT + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    struct sock_fprog filter = {1, steps};
    for (uint32_t number = 0; number < PATH_CALL_LIMIT; number++) {
        if (!path_calls[number].paths)
            continue;
        steps[filter.len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1);
        steps[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF);
    }
    steps[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    g_thread_unref(g_thread_new("guard", answer_calls, NULL));
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    listener = (Descriptor)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                   SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
    return listener >= 0;
}

void guard_report(char refused[REDIRECTION_PATH_SIZE])
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    g_strlcpy(refused, first_refused, REDIRECTION_PATH_SIZE);
}

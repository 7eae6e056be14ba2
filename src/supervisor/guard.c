#include "supervisor/guard.h"

#include "base/file.h"
#include "probe/protocol.h"
#include "supervisor/thread_times.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "paths/path_calls.h"

/* From Linux 6.6, the two threads then take turns on one processor. */
#define SET_LISTENER_FLAGS _IOW('!', 4, uint64_t)
enum { WAKES_IN_TURN = 1 };

enum { OPENS_TO_CHANGE = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC };

static Redirection redirection;
static GMutex lock; /* held until there is a listener, and for `first_refused` */
static Descriptor listener = -1;
static bool sends_marks;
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
    if (sends_marks && follows_link && path_call_is_check((uint64_t)call->data.nr) &&
        (g_str_has_prefix(path, MARK_PREFIX "begin/") ||
         g_str_has_prefix(path, MARK_PREFIX "end/")))
        thread_times_send_mark((pid_t)call->pid, path + strlen(MARK_PREFIX));
    if (!redirection_resolve(&redirection, path, follows_link, resolved))
        return true;
    if (!*first_refused)
        g_strlcpy(first_refused, path, sizeof first_refused);
    return false;
}

static struct seccomp_notif_resp answer_call(const struct seccomp_notif *call)
{
    if (call->data.nr == __NR_exit)
        thread_times_send((pid_t)call->pid);
    if (call->data.nr == __NR_exit_group)
        thread_times_send_all((pid_t)call->pid);
    PathCall kind = path_call_find((uint64_t)call->data.nr);
    for (size_t i = 0; i < CALL_ARGUMENT_COUNT; i++)
        if ((kind.paths & PATH(i)) && !is_allowed(call, kind, i))
            return (struct seccomp_notif_resp){call->id, 0, -EACCES, 0};
    return (struct seccomp_notif_resp){call->id, 0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE};
}

static void *answer_calls(void *unused G_GNUC_UNUSED)
{
    for (bool is_open = true; is_open;) {
        g_mutex_lock(&lock);
        g_mutex_unlock(&lock);
        struct seccomp_notif call = {0};
        int64_t delay = thread_times_own_delay();
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) {
            is_open = errno == EINTR || errno == ENOENT;
            continue;
        }
        struct seccomp_notif_resp answer = {call.id, 0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
        if ((pid_t)call.pid != getpid()) {
            thread_times_send_held(thread_times_own_delay() - delay);
            int64_t start_us = g_get_monotonic_time();
            answer = answer_call(&call);
            thread_times_send_held(1000 * (g_get_monotonic_time() - start_us));
        }
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return NULL;
}

static void add_step(struct sock_fprog *filter, uint16_t code, uint32_t value,
                     uint8_t skips_if_false)
{
    filter->filter[filter->len++] = (struct sock_filter)BPF_JUMP(code, value, 0, skips_if_false);
}

static void ask_before(struct sock_fprog *filter, uint32_t number)
{
    add_step(filter, BPF_JMP | BPF_JEQ | BPF_K, number, 1);
    add_step(filter, BPF_RET, SECCOMP_RET_USER_NOTIF, 0);
}

static void ask_before_open_to_change(struct sock_fprog *filter, uint32_t number,
                                      size_t flags_index)
{
    size_t flags = offsetof(struct seccomp_data, args) + flags_index * sizeof(uint64_t);
    flags += G_BYTE_ORDER == G_BIG_ENDIAN ? sizeof(uint32_t) : 0;
    add_step(filter, BPF_JMP | BPF_JEQ | BPF_K, number, 4);
    add_step(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)flags, 0);
    add_step(filter, BPF_JMP | BPF_JSET | BPF_K, OPENS_TO_CHANGE, 1);
    add_step(filter, BPF_RET, SECCOMP_RET_USER_NOTIF, 0);
    add_step(filter, BPF_RET, SECCOMP_RET_ALLOW, 0);
}

/* The thread that answers starts first, as the filter is for the caller and its later children. */
bool guard_start(const char *const *paths, GuardFlags flags)
{
    bool trusts_reads = flags & GUARD_TRUSTS_READS;
    sends_marks = flags & GUARD_SENDS_MARKS;
    redirection = (Redirection){paths[0], paths[1], paths + 2, read_link};
    struct sock_filter steps[2 * PATH_CALL_LIMIT];
    struct sock_fprog filter = {0, steps};
    add_step(&filter, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0);
    for (uint32_t number = 0; number < PATH_CALL_LIMIT; number++) {
        PathCall kind = path_calls[number];
        if (trusts_reads && kind.link == LINK_BY_OPEN_FLAGS)
            ask_before_open_to_change(&filter, number, kind.flags_index);
        else if (kind.paths && (!trusts_reads || !path_call_only_reads(number) ||
                                (sends_marks && path_call_is_check(number))))
            ask_before(&filter, number);
    }
    if (thread_times_are_wanted()) {
        ask_before(&filter, __NR_exit);
        ask_before(&filter, __NR_exit_group);
    }
    add_step(&filter, BPF_RET, SECCOMP_RET_ALLOW, 0);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    g_thread_unref(g_thread_new("guard", answer_calls, NULL));
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    /* Before Linux 5.16, a filter would otherwise turn off some of the processor's speculation. */
    listener = (Descriptor)syscall(
        SYS_seccomp, SECCOMP_SET_MODE_FILTER,
        SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
    if (listener >= 0)
        ioctl(listener, SET_LISTENER_FLAGS, WAKES_IN_TURN);
    return listener >= 0;
}

void guard_report(char refused[REDIRECTION_PATH_SIZE])
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    g_strlcpy(refused, first_refused, REDIRECTION_PATH_SIZE);
}

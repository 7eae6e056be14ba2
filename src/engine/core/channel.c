#include "engine/core/channel.h"

#include "engine/core/options.h"

static struct {
    int descriptor;
    int pid;
    uint8_t bytes[sizeof(EngineHeader) + ENGINE_BODY_LIMIT];
    size_t size;
    EngineHeader last;
    size_t last_start;
    bool is_urgent;
} channel;

/* Going on would lose counts. benchcli notices a process that ends without its last message. */
static _Noreturn void stop_run(void)
{
    VG_(fmsg)("the engine cannot write to %s\n", options.log);
    VG_(exit)(1);
}

void channel_open(void)
{
    int descriptor = VG_(fd_open)(options.log, VKI_O_WRONLY | VKI_O_APPEND, 0);
    if (descriptor < 0)
        stop_run();
    channel.descriptor = VG_(safe_fd)(descriptor);
    channel_follow_fork();
}

void channel_follow_fork(void)
{
    channel.pid = VG_(getpid)();
}

void channel_flush(void)
{
    if (channel.size == 0)
        return;
    int written = 0;
    do
        written = VG_(write)(channel.descriptor, channel.bytes, (Int)channel.size);
    while (written == -VKI_EINTR);
    if (written != (int)channel.size)
        stop_run();
    channel.size = 0;
    channel.is_urgent = false;
}

bool channel_is_urgent(void)
{
    return channel.is_urgent;
}

static void start_message(EngineMessage message, size_t size)
{
    if (channel.size + sizeof(EngineHeader) + size > sizeof channel.bytes)
        channel_flush();
    channel.last = (EngineHeader){.message = (uint8_t)message, .pid = channel.pid};
    channel.last_start = channel.size;
    channel.size += sizeof(EngineHeader);
    channel.is_urgent |= message != ENGINE_TRANSLATIONS &&
                         (message < ENGINE_CONTEXTS || message > ENGINE_SCRIPT_FUNCTION);
}

static void add_to_body(const void *bytes, size_t size)
{
    copy_bytes(channel.bytes + channel.size, bytes, size);
    channel.size += size;
    channel.last.size += (uint16_t)size;
    __builtin_memcpy(channel.bytes + channel.last_start, &channel.last, sizeof channel.last);
}

void channel_send(EngineMessage message, const void *head, size_t size, const char *text)
{
    size_t length = text ? VG_(strnlen)(text, ENGINE_BODY_LIMIT - size) : 0;
    start_message(message, size + length);
    add_to_body(head, size);
    add_to_body(text, length);
}

void channel_append(EngineMessage message, const void *bytes, size_t size)
{
    if (channel.size == 0 || channel.last.message != message ||
        channel.size + size > sizeof channel.bytes)
        start_message(message, size);
    add_to_body(bytes, size);
}

void channel_ask(EngineMessage question, const char *text, char answer[VKI_PATH_MAX])
{
    char path[VKI_PATH_MAX];
    answer[0] = '\0';
    if (!options.scratch || VG_(strlen)(text) > ENGINE_BODY_LIMIT)
        return;
    VG_(snprintf)(path, sizeof path, "%s/" ENGINE_ANSWER_FILE "%d", options.scratch, channel.pid);
    SYSTEM_CALL(__NR_mknodat, (UWord)VKI_AT_FDCWD, (Addr)path,
                VKI_S_IFIFO | VKI_S_IRUSR | VKI_S_IWUSR);
    /* Opened both ways, it needs no writer yet, and a read waits for one. */
    int fifo = VG_(fd_open)(path, VKI_O_RDWR, 0);
    if (fifo < 0)
        return;
    channel_send(question, NULL, 0, text);
    channel_flush();
    int got = 0;
    do
        got = VG_(read)(fifo, answer, VKI_PATH_MAX - 1);
    while (got == -VKI_EINTR);
    answer[MAX(got, 0)] = '\0';
    VG_(close)(fifo);
}

#include "engine/system/io.h"

#include "engine/core/pages.h"
#include "engine/profile/charges.h"
#include "engine/system/query_stream.h"

/* More than benchcli lets a program open. Those above share the last entry. */
enum { DESCRIPTOR_LIMIT = 1 << 16 };

/* Linux's. */
enum { NR_CLOSE_RANGE = 436, ONLY_AT_EXEC = 4, OPEN_SYNCS = 010000, PEEKS = 2, WRITE_SYNCS = 6 };

typedef enum { KIND_UNSEEN, KIND_FILE, KIND_PIPE, KIND_SOCKET } DescriptorKind;

typedef struct {
    uint64_t rest; /* of what the last call that counted asked for */
    QueryStream queries;
    uint8_t kind;
    bool has_written; /* and not read since */
    bool syncs_writes;
} Descriptor;

/* What a read or write is given. With no pieces, the bytes do not pass through the program. */
typedef struct {
    UWord descriptor;
    bool is_write;
    const struct vki_iovec *pieces;
    size_t piece_count;
    struct vki_iovec only_piece;
    bool only_peeks;
} Request;

static Descriptor *descriptors;
static size_t seen_count; /* all from here on are unseen */

void io_init(void)
{
    descriptors = pages_allocate(DESCRIPTOR_LIMIT * sizeof *descriptors);
}

static Descriptor *find_descriptor(UWord number)
{
    size_t index = MIN((UInt)number, DESCRIPTOR_LIMIT - 1);
    Descriptor *descriptor = &descriptors[index];
    if (descriptor->kind != KIND_UNSEEN)
        return descriptor;
    seen_count = MAX(seen_count, index + 1);
    struct vg_stat status = {0};
    VG_(fstat)((Int)number, &status);
    descriptor->kind = VKI_S_ISSOCK(status.mode)   ? KIND_SOCKET
                       : VKI_S_ISFIFO(status.mode) ? KIND_PIPE
                                                   : KIND_FILE;
    descriptor->syncs_writes = sr_Res(SYSTEM_CALL(__NR_fcntl, number, VKI_F_GETFL)) & OPEN_SYNCS;
    return descriptor;
}

static void forget_descriptors(UInt first, UInt last)
{
    for (size_t index = first; index <= last && index < seen_count; index++)
        descriptors[index] = (Descriptor){0};
}

static void forget_closed(const SystemCall *call)
{
    UInt first = (UInt)call->arguments[0];
    UInt second = (UInt)call->arguments[1];
    bool replaces = call->number == __NR_dup3;
#ifdef __NR_dup2
    replaces |= call->number == __NR_dup2;
#endif
    if (call->number == __NR_close)
        forget_descriptors(first, first);
    else if (call->number == NR_CLOSE_RANGE && !(call->arguments[2] & ONLY_AT_EXEC))
        forget_descriptors(first, second);
    else if (replaces)
        forget_descriptors(second, second);
}

static void take_message(Request *request, Addr address)
{
    const struct vki_msghdr *message = (const struct vki_msghdr *)address;
    request->pieces = message->msg_iov;
    request->piece_count = message->msg_iovlen;
}

/* The kernel has just read all that this does. False for a call that moves no bytes. */
static bool read_request(const SystemCall *call, Request *request)
{
    const UWord *arguments = call->arguments;
    *request = (Request){
        arguments[0], false, &request->only_piece, 1, {(void *)arguments[1], arguments[2]}, false};
    switch (call->number) {
    case __NR_write:
    case __NR_pwrite64:
    case __NR_sendto:
        return request->is_write = true;
    case __NR_read:
    case __NR_pread64:
        return true;
    case __NR_recvfrom:
        request->only_peeks = arguments[3] & PEEKS;
        return true;
    case __NR_writev:
    case __NR_pwritev:
    case __NR_pwritev2:
        request->is_write = true;
        __attribute__((fallthrough));
    case __NR_readv:
    case __NR_preadv:
    case __NR_preadv2:
        request->pieces = (const struct vki_iovec *)arguments[1];
        request->piece_count = (UInt)arguments[2];
        return true;
    case __NR_sendmsg:
    case __NR_recvmsg:
        take_message(request, arguments[1]);
        request->is_write = call->number == __NR_sendmsg;
        request->only_peeks = !request->is_write && (arguments[2] & PEEKS);
        return true;
    case __NR_sendfile:
        *request = (Request){arguments[0], true, .only_piece.iov_len = arguments[3]};
        return true;
    case __NR_splice:
    case __NR_copy_file_range:
        *request = (Request){arguments[2], true, .only_piece.iov_len = arguments[4]};
        return true;
    default:
        return false;
    }
}

static uint64_t size_of(const Request *request)
{
    uint64_t size = request->pieces ? 0 : request->only_piece.iov_len;
    for (size_t i = 0; i < request->piece_count; i++)
        size += request->pieces[i].iov_len;
    return size;
}

static size_t count_queries(Descriptor *socket, const Request *request, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < request->piece_count && size > 0; i++) {
        size_t part = MIN(request->pieces[i].iov_len, size);
        count += query_stream_feed(&socket->queries, request->pieces[i].iov_base, part);
        size -= part;
    }
    return count;
}

/*
 * How many calls a pipe or socket needs depends on when its bytes arrive. So each counts as if it
 * had got all that it asked for, which gives the same sum however they are cut. How often a reader
 * sees the end depends on that too.
 */
static IoKind find_kind(Descriptor *descriptor, const Request *request, uint64_t size)
{
    uint64_t rest = descriptor->has_written == request->is_write ? descriptor->rest : 0;
    if (descriptor->kind == KIND_FILE)
        return IO_TRANSFER;
    descriptor->rest = size <= rest ? rest - size : size_of(request) - (size - rest);
    return size <= rest ? IO_UNSTEADY : IO_TRANSFER;
}

IoKind io_after_system_call(const SystemCall *call)
{
    Request request;
    forget_closed(call);
    if (!read_request(call, &request))
        return IO_NONE;
    if (request.only_peeks)
        return IO_UNSTEADY;
    Descriptor *descriptor = find_descriptor(request.descriptor);
    Place place = place_of_system_call(call->thread);
    uint64_t size = sr_Res(call->result);
    IoKind kind = find_kind(descriptor, &request, size);
    charges_add(place, EVENT_IO_BYTES, size);
    charges_add(place, EVENT_TICKS, size * PER_CYCLE(TRANSFER_BYTES_PER_CYCLE));
    charges_add(place, EVENT_SYNCS,
                request.is_write &&
                    (descriptor->syncs_writes ||
                     (call->number == __NR_pwritev2 && (call->arguments[5] & WRITE_SYNCS))));
    if (descriptor->kind == KIND_SOCKET && request.is_write)
        charges_add(place, EVENT_QUERIES, count_queries(descriptor, &request, size));
    else if (descriptor->kind == KIND_SOCKET)
        charges_add(place, EVENT_ROUND_TRIPS, descriptor->has_written && size > 0);
    descriptor->has_written = request.is_write;
    return kind;
}

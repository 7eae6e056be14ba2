#include "engine/amd64/emit.h"
#include "engine/sim/line_watch.h"

static Code *const code = &emitted.code;

/* The first bit stands for the Check's first byte. */
static uint64_t find_mask(const Check *check, bool is_write)
{
    uint64_t mask = 0;
    for (const CheckedAccess *access = &plan.accesses[check->first];
         access < &plan.accesses[check->first + check->count]; access++)
        if (access->kind == (is_write ? ACCESS_WRITE : ACCESS_READ))
            mask |= line_watch_mask(access->offset - check->low, access->size);
    return mask;
}

/*
 *     or    %rdx, BYTES(%rax,%rax)
 *
 * A way's bytes take twice the room of its time.
 */
static void add_bytes(bool is_write)
{
    Addr start = (Addr)&line_watch_room[0][is_write] - 2 * (Addr)line_watch_times;
    x86_with_memory(code, OR64_M_R, RDX, (Memory){RAX, RAX, (int32_t)start, 0});
}

/*
 *     not   %ecx                          for the last byte
 *     mov   $MASK, %rdx                   these three for reads, and for writes
 *     shl   %cl, %rdx                     or shr, with the last byte in the highest bit
 *     ADD_BYTES
 */
void emit_used_bytes(const Check *check, bool is_of_last_byte)
{
    if (!check->cache->is_watched)
        return;
    if (is_of_last_byte)
        x86_with_register(code, NOT32_M, NO_REGISTER, RCX);
    for (size_t is_write = 0; is_write < 2; is_write++) {
        uint64_t mask = find_mask(check, is_write);
        if (mask == 0)
            continue;
        x86_load(code, RDX,
                 is_of_last_byte ? mask << (DATA_LINE_SIZE - 1 - (check->high - check->low))
                                 : mask);
        x86_with_register(code, is_of_last_byte ? SHR64_M_CL : SHL64_M_CL, NO_REGISTER, RDX);
        add_bytes(is_write);
    }
}

/*
 *     mov   $MASK, %rdx                   these two for reads, and for writes
 *     ADD_BYTES
 */
void emit_used_bytes_of_known_line(const Check *check, Addr line)
{
    if (!check->cache->is_watched)
        return;
    for (size_t is_write = 0; is_write < 2; is_write++) {
        uint64_t mask = find_mask(check, is_write);
        mask = line <= check->low ? mask << (check->low - line)
                                  : mask >> (line - check->low) % DATA_LINE_SIZE;
        if (mask == 0)
            continue;
        x86_load(code, RDX, mask);
        add_bytes(is_write);
    }
}

#include "engine/amd64/emit.h"
#include "engine/core/options.h"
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
 *     or    %MASK, line_watch_room(,%WAY,8)
 */
static void add_bytes(Register mask, Register doubled_way, bool is_write)
{
    x86_with_memory(code, OR64_M_R, mask, x86_element(&line_watch_room[0][is_write], doubled_way));
}

/*
 *     shr   $WAY_BITS, %eax
 *     mov   %eax, %ecx
 *     not   %ecx                          for the last byte
 *     add   %edx, %edx
 *     mov   $MASK, %rax                   these three for reads, and for writes
 *     shl   %cl, %rax                     or shr, with the last byte in the highest bit
 *     ADD_BYTES
 */
void emit_used_bytes(const Check *check, bool is_of_last_byte)
{
    if (!options.wants_data || check->cache != &data_cache)
        return;
    x86_with_register(code, SHR32_M_I8, NO_REGISTER, RAX);
    x86_append(code, WAY_BITS, 1);
    x86_with_register(code, MOV32_R_M, RCX, RAX);
    if (is_of_last_byte)
        x86_with_register(code, NOT32_M, NO_REGISTER, RCX);
    x86_with_register(code, ADD32_R_M, RDX, RDX);
    for (size_t is_write = 0; is_write < 2; is_write++) {
        uint64_t mask = find_mask(check, is_write);
        if (mask == 0)
            continue;
        x86_load(code, RAX,
                 is_of_last_byte ? mask << (DATA_LINE_SIZE - 1 - (check->high - check->low))
                                 : mask);
        x86_with_register(code, is_of_last_byte ? SHR64_M_CL : SHL64_M_CL, NO_REGISTER, RAX);
        add_bytes(RAX, RDX, is_write);
    }
}

/*
 *     add   %eax, %eax
 *     mov   $MASK, %rdx                   these two for reads, and for writes
 *     ADD_BYTES
 */
void emit_used_bytes_of_known_line(const Check *check, Addr line)
{
    if (!options.wants_data || check->cache != &data_cache)
        return;
    x86_with_register(code, ADD32_R_M, RAX, RAX);
    for (size_t is_write = 0; is_write < 2; is_write++) {
        uint64_t mask = find_mask(check, is_write);
        mask = line <= check->low ? mask << (check->low - line)
                                  : mask >> (line - check->low) % DATA_LINE_SIZE;
        if (mask == 0)
            continue;
        x86_load(code, RDX, mask);
        add_bytes(RDX, RAX, is_write);
    }
}

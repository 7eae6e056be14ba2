#include "engine/amd64/emit.h"

#include "engine/amd64/trampolines.h"

/* A jump out of the block, whose target has yet to be found. */
typedef struct {
    size_t jump;
    Register target; /* NO_REGISTER if the request has it */
    LinkRequest request;
} Departure;

static Code *const code = &emitted.code;

static Departure departures[BLOCK_ITEM_LIMIT];
static size_t departure_count;

/*
 *     decl  COUNTER(%rbp)
 *     js    time_is_over
 *
 * Valgrind's own check jumps when it passes. A linked jump relies on this one's size to skip it.
 */
void emit_time_check(void)
{
    departure_count = 0;
    x86_with_memory(code, DEC32_M, NO_REGISTER, x86_in_guest(GUEST_OFFSET(host_EvC_COUNTER)));
    x86_jump(code, IF_NEGATIVE);
    tl_assert(code->size == TIME_CHECK_SIZE);
}

/*
 *     jmp   link                          code_cache_link later aims it at the target
 */
void emit_direct_jump(Addr target, Entrance entrance)
{
    departures[departure_count++] =
        (Departure){x86_jump(code, ALWAYS), NO_REGISTER, {target, 0, (uint8_t)entrance}};
}

/*
 *     imul  $JUMP_FACTOR, %TARGET, %ecx
 *     shr   $32 - JUMP_BITS, %ecx
 *     cmp   jump_table.guest(,%rcx,8), %TARGET
 *     jne   not_in_table
 *     jmp   *jump_table.host(,%rcx,8)
 *
 * Each exit has a jump of its own, which the processor predicts better than one shared by all.
 */
void emit_indirect_jump(Register target)
{
    x86_with_register(code, IMUL32_R_M_I32, RCX, target);
    x86_append(code, JUMP_FACTOR, 4);
    x86_with_register(code, SHR32_M_I8, NO_REGISTER, RCX);
    x86_append(code, 32 - JUMP_BITS, 1);
    x86_with_memory(code, CMP64_R_M, target, x86_element(jump_table.guest, RCX));
    departures[departure_count++] =
        (Departure){.jump = x86_jump(code, IF_NOT_EQUAL), .target = target};
    x86_with_memory(code, JMP_M, NO_REGISTER, x86_element(jump_table.host, RCX));
}

/*
 *     not_in_table:  mov   %TARGET, %rax
 *                    jmp   *trampoline_indirect
 *
 *     link:          call  *trampoline_link
 *                    a LinkRequest, which that finds by its return address
 */
static void emit_departure(Departure departure)
{
    x86_aim_jump(code, departure.jump, code->size);
    if (departure.target != NO_REGISTER) {
        x86_with_register(code, MOV64_M_R, departure.target, RAX);
        x86_with_memory(code, JMP_M, NO_REGISTER, x86_at(&trampoline_indirect));
        return;
    }
    x86_with_memory(code, CALL_M, NO_REGISTER, x86_at(&trampoline_link));
    x86_append(code, departure.request.target, sizeof departure.request.target);
    x86_append(code, code->size - sizeof(Addr) - departure.jump, sizeof departure.request.distance);
    x86_append(code, departure.request.entrance, 1);
}

/*
 *     time_is_over:  mov   $ENTRY, %rax
 *                    jmp   *trampoline_time_is_over
 */
void emit_jump_slow_paths(void)
{
    for (size_t i = 0; i < departure_count; i++)
        emit_departure(departures[i]);
    x86_aim_jump(code, TIME_CHECK_SIZE, code->size);
    x86_load(code, RAX, block.entry);
    x86_with_memory(code, JMP_M, NO_REGISTER, x86_at(&trampoline_time_is_over));
}

#include "engine/data/allocations.h"

#include "engine/core/pages.h"
#include "engine/core/text.h"
#include "engine/core/thread_limit.h"
#include "engine/data/owners.h"
#include "engine/data/pointers.h"
#include "engine/data/uses.h"

#define NO_CALL (~(Addr)0)

/* A larger request fails, or is only a reservation. */
#define LARGEST_BLOCK (UINT64_C(1) << 36)

typedef struct {
    Addr stack_pointer; /* as the return will leave it; 0 outside an allocator */
    Addr return_address;
    Addr result; /* where the block's address goes, or 0 if it is returned */
    size_t size;
    uint32_t owner;
} Call;

Addr allocations_stack_limit = NO_CALL;

static Call *calls; /* by ThreadId */
static Call *running;

static void set_call(Call call)
{
    if (line_watch_queue.count > 0)
        last_level_drain();
    *running = call;
    allocations_stack_limit = call.stack_pointer - 1;
    uses_allocating = call.owner;
}

void allocations_init(void)
{
    running = calls = pages_allocate(thread_limit * sizeof *calls);
}

void allocations_switch_to(ThreadId thread)
{
    running = &calls[thread];
    set_call(*running);
}

static size_t find_size(SizeRule rule)
{
    const Addr first = *guest_register(running_guest, guest_arguments[0]);
    const Addr second = *guest_register(running_guest, guest_arguments[1]);
    switch (rule) {
    case SIZE_IS_FIRST:
        return first;
    case SIZE_IS_SECOND:
        return second;
    case SIZE_IS_PRODUCT:
        return first * second;
    case SIZE_IS_THIRD:
        return *guest_register(running_guest, guest_arguments[2]);
    default:
        return rule;
    }
}

/* An allocator may call another, which makes the same block. */
void allocations_start(SizeRule rule)
{
    if (running->stack_pointer != 0)
        return;
    size_t size = MAX(find_size(rule), 1);
    Addr stack_pointer = *guest_register(running_guest, GUEST_SP);
    Addr back =
        GUEST_LINK >= 0 ? *guest_register(running_guest, GUEST_LINK) : *(const Addr *)stack_pointer;
    set_call((Call){stack_pointer + GUEST_CALL_PUSHES, back,
                    rule == SIZE_IS_THIRD ? *guest_register(running_guest, guest_arguments[0]) : 0,
                    size, owners_add_block(context_of_tag(current_tag), back, size)});
}

/* After an exception or a longjmp, the return is that of another function. */
void allocations_end(void)
{
    Call call = *running;
    set_call((Call){0});
    Addr start = *guest_register(running_guest, GUEST_RESULT);
    if (call.result != 0)
        start = (int)start == 0 && is_readable(call.result, sizeof start)
                    ? *(const Addr *)call.result
                    : 0;
    if (start == 0 || call.size > LARGEST_BLOCK ||
        *guest_register(running_guest, GUEST_SP) != call.stack_pointer)
        return;
    blocks_add(start, call.size, call.owner);
    pointers_sample_allocation(running_guest, call.return_address, call.owner);
}

void allocations_add(Addr start, size_t size)
{
    blocks_add(start, size, owners_add_block(context_of_tag(current_tag), 0, size));
}

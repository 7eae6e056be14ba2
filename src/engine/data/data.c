#include "engine/data/data.h"

#include "engine/core/options.h"
#include "engine/core/stack_limit.h"
#include "engine/data/allocations.h"
#include "engine/data/false_sharing.h"
#include "engine/data/owners.h"
#include "engine/data/pointers.h"
#include "engine/data/size_sampling.h"
#include "engine/data/uses.h"
#include "engine/data/variables.h"
#include "engine/profile/call_stack.h"
#include "engine/profile/profile.h"

enum { PERIOD_BLOCKS = 2000 };

/* Pointers are looked for in each period at first. */
enum { FIRST_PERIODS = 512, PERIODS_PER_SAMPLE = 64 };
enum { VARIABLES_PER_SAMPLE = 16, VARIABLES_AT_END = 4096 };

enum { PERIODS_PER_TURN = 32 };

uint32_t data_block_limit = PERIOD_BLOCKS;

static ThreadId running;

/* A frame lies below the place of its own call, and above that of the next. */
static uint32_t find_frame(uint64_t address)
{
    const CallFrame *low = call_frames + 1;
    for (const CallFrame *high = call_top + 1; low < high;) {
        const CallFrame *middle = low + (high - low) / 2;
        if (address < middle->stack_pointer + GUEST_CALL_PUSHES)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == call_frames + 1)
        return context_tag(contexts_root(running));
    return low > call_top ? current_tag : (uint32_t)low->tag;
}

static void send(void)
{
    uses_send();
    owners_send();
}

void data_start(void)
{
    if (!options.wants_data)
        return;
    line_watch_stack.find_frame = find_frame;
    line_watch_init();
    owners_init();
    blocks_init();
    uses_init();
    pointers_init();
    allocations_init();
    false_sharing_init();
    profile_also_send(send);
}

void data_start_thread(ThreadId thread)
{
    if (options.wants_data)
        false_sharing_start_thread(thread);
}

void data_end_thread(ThreadId thread)
{
    if (options.wants_data && owners.rows)
        false_sharing_end_thread(thread);
}

void data_switch_to(ThreadId thread)
{
    if (!options.wants_data)
        return;
    line_watch_stack.stack_size = stack_limit_of(thread);
    line_watch_stack.stack_start =
        VG_(thread_get_stack_max)(thread) + 1 - line_watch_stack.stack_size;
    if (thread == running)
        return;
    allocations_switch_to(thread);
    if (running != VG_INVALID_THREADID)
        false_sharing_end_turn(running);
    running = thread;
}

static void end_period(void)
{
    static uint64_t period_count;
    last_level_drain();
    if (++period_count % PERIODS_PER_TURN == 0)
        false_sharing_end_turn(running);
    if (period_count > FIRST_PERIODS && hash_mix(period_count, 0) % PERIODS_PER_SAMPLE != 0)
        return;
    pointers_sample_thread(running_guest, *guest_register(running_guest, GUEST_PC));
    pointers_sample_variables(VARIABLES_PER_SAMPLE);
}

void data_after_running(ULong blocks_done)
{
    static uint64_t period_end;
    if (!options.wants_data)
        return;
    if (blocks_done >= period_end) {
        period_end = blocks_done + PERIOD_BLOCKS;
        end_period();
    }
    uint64_t next_change = size_sampling_update(blocks_done);
    data_block_limit = (uint32_t)(MIN(period_end, next_change) - blocks_done);
}

void data_note_unmapped(Addr start, size_t size)
{
    if (!options.wants_data || !owners.rows)
        return;
    last_level_drain();
    blocks_forget(start, size);
    variables_forget(start, size);
}

void data_finish(void)
{
    if (!options.wants_data)
        return;
    last_level_drain();
    uses_finish();
    pointers_sample_variables(VARIABLES_AT_END);
}

void data_add_misses(const Miss *misses, size_t count)
{
    const LineUse *uses = NULL;
    size_t use_count = line_watch_take(&uses);
    profile_add_misses(misses, count);
    if (use_count > 0)
        uses_add(uses, use_count, misses);
}

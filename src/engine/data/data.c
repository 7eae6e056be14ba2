#include "engine/data/data.h"

#include "engine/core/options.h"
#include "engine/core/stack_limit.h"
#include "engine/data/allocations.h"
#include "engine/data/false_sharing.h"
#include "engine/data/owners.h"
#include "engine/data/pointers.h"
#include "engine/data/uses.h"
#include "engine/data/variables.h"
#include "engine/profile/call_stack.h"
#include "engine/profile/profile.h"

/* The smallest caches are seen in each period at first, and in fewer the more they have missed. */
enum { MISSES_PER_WEIGHT = 250000, LEAST_WEIGHT = 4, MOST_WEIGHT = 32 };

/* Pointers are looked for in each period at first. */
enum { FIRST_PERIODS = 512, PERIODS_PER_SAMPLE = 64 };
enum { VARIABLES_PER_SAMPLE = 16, VARIABLES_AT_END = 4096 };

enum { PERIODS_PER_TURN = 32 };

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

/* One period of each group is seen, and stands for all. A part of a run may be too short for that.
 */
static uint32_t choose_weight(void)
{
    static uint32_t group_size = 1, place;
    static uint64_t group;
    if (options.wants_phases || options.timer != TIMER_NONE)
        return 1;
    if (++place == group_size) {
        place = 0;
        group++;
        group_size = (uint32_t)MIN(uses_seen / MISSES_PER_WEIGHT, MOST_WEIGHT);
        group_size = group_size >= LEAST_WEIGHT ? group_size : 1;
    }
    return hash_mix(group, 0) % group_size == place ? group_size : 0;
}

void data_after_running(ULong blocks_done)
{
    static ULong period_end, period_count;
    if (!options.wants_data || blocks_done < period_end)
        return;
    period_end = blocks_done + DATA_PERIOD_BLOCKS;
    last_level_drain();
    uint32_t weight = choose_weight();
    uses_set_weight(weight);
    line_watch_see_small_caches(weight > 0);
    if (++period_count % PERIODS_PER_TURN == 0)
        false_sharing_end_turn(running);
    if (period_count > FIRST_PERIODS && hash_mix(period_count, 0) % PERIODS_PER_SAMPLE != 0)
        return;
    pointers_sample_thread(running_guest, *guest_register(running_guest, GUEST_PC));
    pointers_sample_variables(VARIABLES_PER_SAMPLE);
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

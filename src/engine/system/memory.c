#include "engine/system/memory.h"

#include "engine/profile/memory_holders.h"
#include "engine/profile/profile.h"
#include "engine/sim/first_level.h"
#include "engine/sim/miss_time.h"
#include "engine/sim/totals.h"
#include "engine/system/page_table.h"

/* Linux's. */
enum { MAP_POPULATED = 0x8000, MAP_KIND = 0xf, ADVICE_DROP = 4, ADVICE_REMOVE = 9 };

static uint64_t private_pages, peak_pages;

uint64_t memory_private_size(void)
{
    return private_pages << PAGE_BITS;
}

void memory_note_size(void)
{
    totals_add_event(EVENT_PEAK_MEMORY, memory_private_size());
    if (private_pages > peak_pages && totals_are_counting()) {
        peak_pages = private_pages;
        memory_holders_note_peak();
    }
}

void memory_restart_peak(void)
{
    peak_pages = 0;
    memory_note_size();
}

static void touch(uint64_t page, Place place, bool is_write)
{
    PageState *state = page_table_add(page);
    if (!state || *state >= PAGE_TOUCHED)
        return;
    const NSegment *segment = VG_(am_find_nsegment)(page << PAGE_BITS);
    if (!segment)
        return;
    bool is_only_read = segment->kind == SkFileC && !is_write;
    charges_add(place, EVENT_PAGE_FAULTS, 1);
    charges_add(place, EVENT_TICKS,
                (uint64_t)CYCLES(is_only_read ? FILE_PAGE_CYCLES : PAGE_FAULT_CYCLES));
    if (!segment->hasW || segment->kind == SkShmC || page_table_is_shared(page)) {
        *state = PAGE_TOUCHED;
        return;
    }
    *state = PAGE_PRIVATE + (profile_kind != PROFILE_NONE ? memory_holders_add_page(place) : 0);
    private_pages++;
    memory_note_size();
}

void memory_note_miss(uint64_t page, const Miss *miss)
{
    touch(page, (Place){miss->instruction, miss->context_tag}, miss->kind == ACCESS_WRITE);
}

static uint64_t count_pages(Addr start, size_t size)
{
    return size > 0 ? ((start + size - 1) >> PAGE_BITS) - (start >> PAGE_BITS) + 1 : 0;
}

void memory_note_written(ThreadId thread, Addr start, size_t size)
{
    last_level_drain();
    for (uint64_t i = 0; i < count_pages(start, size); i++)
        touch((start >> PAGE_BITS) + i, place_of_system_call(thread), true);
}

static void release(PageState state)
{
    private_pages -= state >= PAGE_PRIVATE;
    if (state > PAGE_PRIVATE)
        memory_holders_remove_page(state - PAGE_PRIVATE);
}

/* Of the whole pages in the range. */
static void drop_pages(Addr start, size_t size)
{
    uint64_t first = count_pages(0, start);
    uint64_t count = count_pages(0, start + size) - first;
    last_level_drain();
    page_table_clear(first, count, release);
    miss_time_forget_pages(first, count);
    first_level_note_unmapped(first << PAGE_BITS, count << PAGE_BITS);
}

void memory_note_unmapped(Addr start, size_t size)
{
    drop_pages(start, size);
    page_table_set_shared(start >> PAGE_BITS, count_pages(start, size), false);
}

/* Valgrind then reports the old range as unmapped. */
static void move_pages(Addr from, Addr to, size_t size)
{
    if (from == to)
        return;
    memory_note_unmapped(to, size);
    page_table_move(from >> PAGE_BITS, to >> PAGE_BITS, count_pages(from, size));
}

/* A miss that still waits must find the mappings as they were. */
void memory_before_system_call(const SystemCall *call UNUSED)
{
    last_level_drain();
}

static void note_mapping(const SystemCall *call)
{
    Addr start = sr_Res(call->result);
    size_t size = call->arguments[1];
    UWord flags = call->arguments[3];
    if (flags & VKI_MAP_FIXED)
        memory_note_unmapped(start, size);
    if ((flags & MAP_KIND) != VKI_MAP_PRIVATE)
        page_table_set_shared(start >> PAGE_BITS, count_pages(start, size), true);
    else if ((flags & MAP_POPULATED) && (call->arguments[2] & VKI_PROT_WRITE))
        memory_note_written(call->thread, start, size);
}

void memory_after_system_call(const SystemCall *call)
{
    if (sr_isError(call->result))
        return;
    if (call->number == __NR_mmap)
        note_mapping(call);
    if (call->number == __NR_madvise &&
        (call->arguments[2] == ADVICE_DROP || call->arguments[2] == ADVICE_REMOVE))
        drop_pages(call->arguments[0], call->arguments[1]);
}

void memory_init(void)
{
    page_table_init();
    VG_(track_die_mem_brk)(drop_pages);
    VG_(track_copy_mem_remap)(move_pages);
}

void memory_restart(void)
{
    drop_pages(0, INT64_MAX);
    memory_holders_restart();
    peak_pages = 0;
}

#include "engine/amd64/code_cache.h"

#include "engine/amd64/code_layout.h"
#include "engine/core/pages.h"
#include "engine/translate/translate.h"

/* The table has room for a cache full of blocks of this size, which is smaller than most. */
enum { SMALL_BLOCK = 256 };

/* The cache starts afresh once discarded code outweighs the rest by this much. */
enum { DISCARDED_LIMIT = 16 << 20 };

/* Entries are listed by the address that is jumped to, and by the range in which their code starts.
 */
enum { BUCKET_COUNT = 1 << 17, BUCKET_BITS = 4, RANGE_COUNT = 1 << 15, RANGE_BITS = 9 };

enum { LONGEST_BLOCK = 2048 };

/* Entries are named by their numbers, and 0 ends a list. */
typedef struct {
    Addr entry;   /* that the program jumps to */
    Addr address; /* of the code that was translated; another if valgrind redirects a function */
    uint32_t next, next_in_range;
    uint16_t guest_size;
    Layout layout;
} Entry;

JumpTarget jump_table[JUMP_TARGET_COUNT] __attribute__((aligned(sizeof(JumpTarget))));

static struct {
    Entry *entries; /* NULL under another back end */
    uint32_t *buckets, *ranges;
    size_t entry_limit, discarded_size;
    uint32_t entry_count;
} cache;

static JumpTarget *jump_slot(Addr guest)
{
    return &jump_table[guest * JUMP_FACTOR / sizeof(JumpTarget) % JUMP_TARGET_COUNT];
}

/* An empty slot holds an address that belongs in another. */
static void forget_jump(Addr guest)
{
    jump_slot(guest)->guest = jump_slot(guest) == jump_slot(0) ? 1 : 0;
}

/* Neighbours stay together, for the processor's caches. */
static uint32_t *find_list(uint32_t *lists, size_t count, Addr place)
{
    return &lists[(place + place / count * JUMP_FACTOR) % count];
}

static uint32_t *bucket_of(Addr guest)
{
    return find_list(cache.buckets, BUCKET_COUNT, guest >> BUCKET_BITS);
}

void code_cache_init(void)
{
    code_layout_init();
    cache.entry_limit = pages_room_for_code() / 2 / SMALL_BLOCK;
    cache.entries = pages_allocate_growing(cache.entry_limit * sizeof(Entry));
    cache.buckets = pages_allocate_dense(BUCKET_COUNT * sizeof *cache.buckets);
    cache.ranges = pages_allocate_dense(RANGE_COUNT * sizeof *cache.ranges);
    forget_jump(0);
}

static Entry *find_entry(Addr guest)
{
    for (uint32_t number = *bucket_of(guest); number != 0; number = cache.entries[number].next)
        if (cache.entries[number].entry == guest)
            return &cache.entries[number];
    return NULL;
}

static void discard_entry(const Entry *entry)
{
    uint32_t *number = bucket_of(entry->entry);
    while (&cache.entries[*number] != entry)
        number = &cache.entries[*number].next;
    *number = entry->next;
    code_layout_unlink(&entry->layout);
    forget_jump(entry->entry);
    cache.discarded_size += entry->layout.footer.code_size;
}

static void discard_in_range(uint32_t *number, Addr first, Addr last)
{
    while (*number != 0) {
        Entry *entry = &cache.entries[*number];
        if (entry->address > last || entry->address + MAX(entry->guest_size, 1) <= first) {
            number = &entry->next_in_range;
            continue;
        }
        discard_entry(entry);
        *number = entry->next_in_range;
    }
}

static void discard(Addr first, Addr last)
{
    Addr low = (first - MIN(first, LONGEST_BLOCK)) >> RANGE_BITS;
    Addr count = (last >> RANGE_BITS) - low + 1;
    for (Addr i = 0; cache.entry_count > 0 && i < MIN(count, RANGE_COUNT); i++)
        discard_in_range(count < RANGE_COUNT ? find_list(cache.ranges, RANGE_COUNT, low + i)
                                             : &cache.ranges[i],
                         first, last);
}

WRAPPER(void, vgPlain_discard_translations, (Addr start, ULong size, const HChar *reason))
{
    __real_vgPlain_discard_translations(start, size, reason);
    if (size > 0)
        discard(start, start + MIN(size - 1, ~start));
}

bool code_cache_is_full(void)
{
    return code_layout_is_nearly_full() || cache.entry_count + 1 == cache.entry_limit ||
           cache.discarded_size > code_layout_size() / 2 + DISCARDED_LIMIT;
}

void code_cache_forget(void)
{
    code_layout_forget();
    cache.discarded_size = cache.entry_count = 0;
}

/* This and the next leave the work to valgrind under another back end. */
WRAPPER(void, vgPlain_add_to_transtab,
        (const VexGuestExtents *extents, Addr guest, Addr code, UInt size, Bool checks_itself,
         Int profiling_offset, UInt instruction_count))
{
    if (!cache.entries) {
        __real_vgPlain_add_to_transtab(extents, guest, code, size, checks_itself, profiling_offset,
                                       instruction_count);
        return;
    }
    tl_assert(extents->len[0] <= LONGEST_BLOCK);
    uint32_t *bucket = bucket_of(guest);
    uint32_t *range = find_list(cache.ranges, RANGE_COUNT, extents->base[0] >> RANGE_BITS);
    Entry *entry = &cache.entries[++cache.entry_count];
    *entry = (Entry){guest, extents->base[0], *bucket, *range, .guest_size = extents->len[0]};
    *bucket = *range = cache.entry_count;
    code_layout_store(&entry->layout, (const uint8_t *)code, size);
    /* Most blocks run once, and lead to one that is still to be looked up and compared. */
    for (uint32_t i = 0; i < entry->layout.footer.exit_count; i++) {
        Addr target = code_layout_target_of(entry->layout.first_exit + i);
        __builtin_prefetch(bucket_of(target));
        __builtin_prefetch((const void *)target);
    }
}

WRAPPER(Bool, vgPlain_search_transtab,
        (Addr * code, void *sector, void *number, Addr guest, Bool is_for_jump))
{
    if (!cache.entries)
        return __real_vgPlain_search_transtab(code, sector, number, guest, is_for_jump);
    Entry *entry = code_layout_is_full() ? NULL : find_entry(guest);
    if (entry && code)
        *code = code_layout_enter(&entry->layout);
    return entry != NULL;
}

/*
 * Translated code is running, so none may be dropped. That must wait for valgrind's scheduler, and
 * so must a jump to a bad address, which it turns into a signal.
 */
static Entry *find_or_translate(Addr guest)
{
    if (translate_must_start_afresh())
        return code_layout_is_full() ? NULL : find_entry(guest);
    Entry *entry = find_entry(guest);
    const NSegment *segment = entry ? NULL : VG_(am_find_nsegment)(guest);
    if (segment && segment->hasX && (segment->kind == SkFileC || segment->kind == SkAnonC) &&
        VG_(translate)(VG_(get_running_tid)(), guest, False, 0, 0, True))
        return &cache.entries[cache.entry_count];
    return entry;
}

Addr code_cache_link(uint32_t exit_number, Addr *instruction_pointer)
{
    Entry *entry = find_or_translate(*instruction_pointer = code_layout_target_of(exit_number));
    return entry ? code_layout_link(exit_number, &entry->layout) : 0;
}

Addr code_cache_find_indirect(Addr target)
{
    Entry *entry = find_or_translate(target);
    if (!entry)
        return 0;
    *jump_slot(target) = (JumpTarget){target, code_layout_enter(&entry->layout)};
    return jump_slot(target)->host;
}

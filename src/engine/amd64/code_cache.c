#include "engine/amd64/code_cache.h"

#include "engine/amd64/x86.h"
#include "engine/core/pages.h"
#include "engine/translate/translate.h"

/* Tables have room for a cache full of blocks of this size, which is smaller than most. */
enum { SMALL_BLOCK = 256, LINKS_PER_BLOCK = 2, CODE_ALIGNMENT = 16 };

/* The cache starts afresh once discarded code outweighs the rest by this much. */
enum { DISCARDED_LIMIT = 16 << 20 };

/* Neighbouring blocks share a bucket, so that a small range can be searched. */
enum { GRANULE_BITS = 5, BUCKET_BITS = 17, BUCKET_COUNT = 1 << BUCKET_BITS, LONGEST_BLOCK = 2048 };

/* Entries and links are named by their numbers, and 0 ends a list. */
typedef struct {
    Addr entry;   /* that the program jumps to */
    Addr address; /* of the code that was translated; another if valgrind redirects a function */
    uint32_t code, next, first_link;
    uint16_t guest_size, host_size;
    uint8_t after_first_fetch;
} Entry;

/* Offsets in the code: the end of a linked jump, and where it went before. */
typedef struct {
    uint32_t jump, stub, next;
} Link;

JumpTable jump_table;

static struct {
    uint8_t *code;
    Entry *entries;
    Link *links;
    uint32_t *buckets;
    size_t room, entry_limit, link_limit;
    uint32_t code_size, discarded_size, entry_count, link_count;
    Addr *redirections; /* the entries whose code is elsewhere */
    uint32_t redirection_count;
    uint8_t announced;
} cache;

static size_t jump_slot(Addr guest)
{
    return (uint32_t)guest * (uint32_t)JUMP_FACTOR >> (32 - JUMP_BITS);
}

/* An empty slot holds an address that belongs in another. */
static void forget_jump(Addr guest)
{
    size_t slot = jump_slot(guest);
    jump_table.guest[slot] = slot == jump_slot(0) ? 1 : 0;
}

static uint32_t *bucket_of(Addr granule)
{
    return &cache.buckets[(granule + (granule >> BUCKET_BITS) * JUMP_FACTOR) % BUCKET_COUNT];
}

void code_cache_init(void)
{
    cache.room = pages_room_for_code();
    cache.entry_limit = cache.room / SMALL_BLOCK;
    cache.link_limit = cache.entry_limit * LINKS_PER_BLOCK;
    cache.code = pages_allocate_large(cache.room);
    cache.entries = pages_allocate(cache.entry_limit * sizeof(Entry));
    cache.links = pages_allocate(cache.link_limit * sizeof(Link));
    cache.buckets = pages_allocate_dense(BUCKET_COUNT * sizeof *cache.buckets);
    forget_jump(0);
}

static Entry *find_entry(Addr guest)
{
    for (uint32_t number = *bucket_of(guest >> GRANULE_BITS); number != 0;
         number = cache.entries[number].next)
        if (cache.entries[number].entry == guest)
            return &cache.entries[number];
    return NULL;
}

static void aim_jump(uint32_t jump, uint32_t target)
{
    uint32_t distance = target - jump;
    __builtin_memcpy(cache.code + jump - sizeof distance, &distance, sizeof distance);
}

static void discard_in_bucket(uint32_t *number, Addr first, Addr last)
{
    while (*number != 0) {
        Entry *entry = &cache.entries[*number];
        if (entry->address > last || entry->address + MAX(entry->guest_size, 1) <= first) {
            number = &entry->next;
            continue;
        }
        for (uint32_t link = entry->first_link; link != 0; link = cache.links[link].next)
            aim_jump(cache.links[link].jump, cache.links[link].stub);
        forget_jump(entry->entry);
        cache.discarded_size += entry->host_size;
        *number = entry->next;
    }
}

static void discard(Addr first, Addr last)
{
    Addr low = (first - MIN(first, LONGEST_BLOCK)) >> GRANULE_BITS;
    Addr high = last >> GRANULE_BITS;
    if (cache.entry_count == 0)
        return;
    if (high - low >= BUCKET_COUNT) {
        for (size_t i = 0; i < BUCKET_COUNT; i++)
            discard_in_bucket(&cache.buckets[i], first, last);
        return;
    }
    for (Addr granule = low; granule <= high; granule++)
        discard_in_bucket(bucket_of(granule), first, last);
    for (uint32_t i = 0; i < cache.redirection_count; i++)
        discard_in_bucket(bucket_of(cache.redirections[i] >> GRANULE_BITS), first, last);
}

WRAPPER(void, vgPlain_discard_translations, (Addr start, ULong size, const HChar *reason))
{
    __real_vgPlain_discard_translations(start, size, reason);
    if (size > 0)
        discard(start, start + MIN(size - 1, ~start));
}

bool code_cache_is_full(void)
{
    return cache.code_size > cache.room - 2 * CODE_LIMIT ||
           cache.entry_count + 1 == cache.entry_limit || cache.link_count + 1 == cache.link_limit ||
           cache.discarded_size > cache.code_size / 2 + DISCARDED_LIMIT;
}

void code_cache_forget(void)
{
    cache.code_size = cache.discarded_size = cache.entry_count = cache.link_count = 0;
}

static void note_redirection(Addr entry)
{
    for (uint32_t i = 0; i < cache.redirection_count; i++)
        if (cache.redirections[i] == entry)
            return;
    cache.redirections = VG_(realloc)("redirections", cache.redirections,
                                      (cache.redirection_count + 1) * sizeof entry);
    cache.redirections[cache.redirection_count++] = entry;
}

void code_cache_announce(uint8_t after_first_fetch)
{
    cache.announced = after_first_fetch;
}

/* After a `rep movsb`, AMD's Zen 5 now and then runs the bytes that were there before. */
static void copy_code(uint8_t *to, const uint8_t *from, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(LooseWord))
        *(volatile LooseWord *)(to + done) = *(const LooseWord *)(from + done);
}

/* This and the next leave the work to valgrind under another back end. */
WRAPPER(void, vgPlain_add_to_transtab,
        (const VexGuestExtents *extents, Addr guest, Addr code, UInt size, Bool checks_itself,
         Int profiling_offset, UInt instruction_count))
{
    if (!cache.code) {
        __real_vgPlain_add_to_transtab(extents, guest, code, size, checks_itself, profiling_offset,
                                       instruction_count);
        return;
    }
    tl_assert(extents->len[0] <= LONGEST_BLOCK);
    if (extents->base[0] != guest)
        note_redirection(guest);
    uint32_t *bucket = bucket_of(guest >> GRANULE_BITS);
    cache.entries[++cache.entry_count] =
        (Entry){guest, extents->base[0], cache.code_size, *bucket,
                0,     extents->len[0],  (uint16_t)size,  cache.announced};
    *bucket = cache.entry_count;
    copy_code(cache.code + cache.code_size, (const uint8_t *)code, size);
    cache.code_size += (uint32_t)VG_ROUNDUP(size, CODE_ALIGNMENT);
}

WRAPPER(Bool, vgPlain_search_transtab,
        (Addr * code, void *sector, void *number, Addr guest, Bool is_for_jump))
{
    if (!cache.code)
        return __real_vgPlain_search_transtab(code, sector, number, guest, is_for_jump);
    const Entry *entry = find_entry(guest);
    if (entry && code)
        *code = (Addr)cache.code + entry->code;
    return entry != NULL;
}

/*
 * Translated code is running, so none may be dropped. That must wait for valgrind's scheduler, and
 * so must a jump to a bad address, which it turns into a signal.
 */
static Entry *find_or_translate(Addr guest)
{
    if (translate_must_start_afresh())
        return find_entry(guest);
    Entry *entry = find_entry(guest);
    const NSegment *segment = entry ? NULL : VG_(am_find_nsegment)(guest);
    if (segment && segment->hasX && (segment->kind == SkFileC || segment->kind == SkAnonC) &&
        VG_(translate)(VG_(get_running_tid)(), guest, False, 0, 0, True))
        return &cache.entries[cache.entry_count];
    return entry;
}

Addr code_cache_link(LinkRequest *request)
{
    enum { CALL_SIZE = 7 };
    Entry *entry = find_or_translate(request->target);
    if (!entry)
        return 0;
    uint32_t after_call = (uint32_t)((uint8_t *)request - cache.code);
    const uint8_t offsets[] = {0, TIME_CHECK_SIZE, entry->after_first_fetch};
    uint32_t target = entry->code + offsets[request->entrance];
    if (cache.link_count + 1 < cache.link_limit) {
        Link link = {after_call - request->distance, after_call - CALL_SIZE, entry->first_link};
        cache.links[entry->first_link = ++cache.link_count] = link;
        aim_jump(link.jump, target);
    }
    return (Addr)cache.code + target;
}

Addr code_cache_find_indirect(Addr target)
{
    const Entry *entry = find_or_translate(target);
    if (!entry)
        return 0;
    size_t slot = jump_slot(target);
    jump_table.guest[slot] = target;
    return jump_table.host[slot] = (Addr)cache.code + entry->code;
}

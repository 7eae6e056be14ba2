#include "engine/data/blocks.h"

#include "engine/core/pages.h"
#include "engine/data/owners.h"
#include "engine/data/variables.h"
#include "engine/sim/shadow.h"

/* Allocators align their blocks to at least a granule. */
enum { PAGE_SIZE = 4096, GRANULE = 8, GRANULES = PAGE_SIZE / GRANULE, WORD_BITS = 64 };
enum { PART_PAGES = (1 << SHADOW_PART_BITS) / PAGE_SIZE, MOST_GRANULES = 2 * GRANULES };

typedef struct {
    uint32_t owner : OWNER_BITS;
    uint32_t granules : 32 - OWNER_BITS; /* at most MOST_GRANULES, which reaches past its page */
} Start;

typedef struct {
    Start *starts; /* by granule; NULL until a block starts here */
    bool is_heap;
    PageVariables variables;
    uint64_t has_start[GRANULES / WORD_BITS];

    /* The block that reaches into this page from before it. */
    Addr earlier_start, earlier_end;
    uint32_t earlier_owner;
} Page;

static Shadow pages;

INLINE Page *page_in(void *part, Addr address)
{
    return (Page *)part + address / PAGE_SIZE % PART_PAGES;
}

void blocks_init(void)
{
    shadow_init(&pages, PART_PAGES * sizeof(Page));
}

static Start *allocate_starts(void)
{
    enum { AT_ONCE = 32 };
    static Start *next, *end;
    if (next == end)
        end = (next = pages_allocate_dense(AT_ONCE * GRANULES * sizeof *next)) +
              (size_t)AT_ONCE * GRANULES;
    return (next += GRANULES) - GRANULES;
}

/* From `first` up to, and not with, `end`. */
INLINE void clear_starts(Page *page, size_t first, size_t end)
{
    for (size_t word = first / WORD_BITS; word * WORD_BITS < end; word++) {
        uint64_t from = word == first / WORD_BITS ? UINT64_MAX << first % WORD_BITS : UINT64_MAX;
        uint64_t past = word == end / WORD_BITS ? UINT64_MAX << end % WORD_BITS : 0;
        page->has_start[word] &= ~from | past;
    }
}

void blocks_add(Addr start, size_t size, uint32_t owner)
{
    Page *page = page_in(shadow_find_or_add(&pages, start), start);
    size_t first = start % PAGE_SIZE / GRANULE;
    size_t granules = MIN((size + GRANULE - 1) / GRANULE, MOST_GRANULES);
    if (SELDOM(!page->starts))
        page->starts = allocate_starts();
    clear_starts(page, first, MIN(first + granules, GRANULES));
    page->has_start[first / WORD_BITS] |= UINT64_C(1) << first % WORD_BITS;
    page->starts[first] = (Start){owner % OWNER_LIMIT, granules % (2 * MOST_GRANULES)};
    page->is_heap = true;
    for (Addr next = (start | (PAGE_SIZE - 1)) + 1; next < start + size; next += PAGE_SIZE) {
        page = page_in(shadow_find_or_add(&pages, next), next);
        clear_starts(page, 0, MIN((start + size - next + GRANULE - 1) / GRANULE, GRANULES));
        page->earlier_start = start;
        page->earlier_end = start + size;
        page->earlier_owner = owner;
        page->is_heap = true;
    }
}

static void forget_in_part(ShadowEntry part, Addr start, size_t size)
{
    for (size_t i = 0; part.memory && i < PART_PAGES; i++) {
        Page *page = (Page *)part.memory + i;
        if ((part.part << SHADOW_PART_BITS) + i * PAGE_SIZE - start < size)
            *page = (Page){.starts = page->starts};
    }
}

void blocks_forget(Addr start, size_t size)
{
    if (size >> SHADOW_PART_BITS > pages.count)
        for (size_t i = 0; i < pages.count; i++)
            forget_in_part(pages.parts[i], start, size);
    else
        for (Addr part = start >> SHADOW_PART_BITS; part << SHADOW_PART_BITS < start + size; part++)
            forget_in_part(*shadow_place(&pages, part << SHADOW_PART_BITS), start, size);
}

/* The last start at or below the address, or NULL. */
INLINE const Start *find_start(const Page *page, Addr address)
{
    size_t granule = address % PAGE_SIZE / GRANULE;
    size_t word = granule / WORD_BITS;
    uint64_t bits = page->has_start[word] & UINT64_MAX >> (WORD_BITS - 1 - granule % WORD_BITS);
    while (bits == 0 && word > 0 && page->starts)
        bits = page->has_start[--word];
    return bits != 0 && page->starts
               ? &page->starts[word * WORD_BITS + WORD_BITS - 1 - (size_t)__builtin_clzll(bits)]
               : NULL;
}

/* Memory that is in no block has the owner `rest`. */
INLINE Extent find_block(const Page *page, const Start *start, Addr address, uint32_t rest)
{
    if (!start)
        return address < page->earlier_end ? (Extent){page->earlier_start, page->earlier_owner}
                                           : (Extent){address, rest};
    Addr first = address / PAGE_SIZE * PAGE_SIZE + (size_t)(start - page->starts) * GRANULE;
    return (address - first) / GRANULE < start->granules ? (Extent){first, start->owner}
                                                         : (Extent){address, rest};
}

Extent blocks_find_allocated(Addr address)
{
    void *part = shadow_find(&pages, address);
    const Page *page = part ? page_in(part, address) : NULL;
    return page ? find_block(page, find_start(page, address), address, 0) : (Extent){address, 0};
}

Extent blocks_find(Addr address)
{
    Page *page = page_in(shadow_find_or_add(&pages, address), address);
    return page->is_heap ? find_block(page, find_start(page, address), address,
                                      owners_of_kind(OWNER_ALLOCATOR))
                         : variables_find(&page->variables, address);
}

/* The pages are far larger than the processor's caches, so each step fetches for the next. */
void blocks_find_all(const LineUse *uses, size_t count, Extent *blocks)
{
    Page *found[MISS_QUEUE_SIZE];
    struct {
        size_t use;
        const Start *start;
    } on_heap[MISS_QUEUE_SIZE];
    size_t heap_count = 0;
    for (size_t i = 0; i < count; i++) {
        Addr address = uses[i].address;
        __builtin_prefetch(found[i] = page_in(shadow_find_or_add(&pages, address), address));
        __builtin_prefetch(&found[i]->has_start[address % PAGE_SIZE / GRANULE / WORD_BITS]);
    }
    for (size_t i = 0; i < count; i++) {
        if (uses[i].frame_tag != 0)
            continue;
        if (found[i]->is_heap) {
            __builtin_prefetch(on_heap[heap_count].start = find_start(found[i], uses[i].address));
            on_heap[heap_count++].use = i;
        } else {
            blocks[i] = variables_find(&found[i]->variables, uses[i].address);
        }
    }
    for (size_t each = 0; each < heap_count; each++) {
        size_t i = on_heap[each].use;
        blocks[i] = find_block(found[i], on_heap[each].start, uses[i].address,
                               owners_of_kind(OWNER_ALLOCATOR));
    }
}

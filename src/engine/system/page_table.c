#include "engine/system/page_table.h"

#include "engine/core/table.h"

#include <pub_tool_rangemap.h>

enum { CHUNK_PAGES = 512, CHUNK_LIMIT = 1 << 16 };

typedef struct {
    Key key; /* its first page, over CHUNK_PAGES */
    PageState pages[CHUNK_PAGES];
} Chunk;

static Table chunks;
static RangeMap *shared;

void page_table_init(void)
{
    table_init(&chunks, sizeof(Chunk), CHUNK_LIMIT);
    shared = VG_(newRangeMap)(VG_(malloc), "page_table", VG_(free), false);
}

PageState *page_table_add(uint64_t page)
{
    Key key = {page / CHUNK_PAGES, 0, 0};
    if (table_is_full(&chunks) && table_find(&chunks, key) == 0)
        return NULL;
    return &((Chunk *)table_row(&chunks, table_find_or_add(&chunks, key)))
                ->pages[page % CHUNK_PAGES];
}

typedef void Visitor(uint64_t page, PageState state, const void *context);

static void take_from_chunk(Chunk *chunk, uint64_t first, uint64_t end, Visitor *visit,
                            const void *context)
{
    uint64_t base = chunk->key.value * CHUNK_PAGES;
    for (uint64_t page = MAX(first, base); page < MIN(end, base + CHUNK_PAGES); page++) {
        PageState state = chunk->pages[page - base];
        if (state == PAGE_UNTOUCHED)
            continue;
        chunk->pages[page - base] = PAGE_UNTOUCHED;
        visit(page, state, context);
    }
}

/* Makes each touched page of the range untouched, and visits it. A range may be mostly empty. */
static void take_pages(uint64_t first, uint64_t count, Visitor *visit, const void *context)
{
    uint64_t end = first + count;
    if (count / CHUNK_PAGES > chunks.count) {
        for (uint32_t number = 1; number <= chunks.count; number++)
            take_from_chunk(table_row(&chunks, number), first, end, visit, context);
        return;
    }
    for (uint64_t index = first / CHUNK_PAGES; index * CHUNK_PAGES < end; index++) {
        uint32_t number = table_find(&chunks, (Key){index, 0, 0});
        if (number != 0)
            take_from_chunk(table_row(&chunks, number), first, end, visit, context);
    }
}

static void release_page(uint64_t page UNUSED, PageState state, const void *release)
{
    (*(void (*const *)(PageState))release)(state);
}

void page_table_clear(uint64_t first, uint64_t count, void (*release)(PageState state))
{
    take_pages(first, count, release_page, &release);
}

static void move_page(uint64_t page, PageState state, const void *distance)
{
    PageState *moved = page_table_add(page + *(const uint64_t *)distance);
    if (moved)
        *moved = state;
}

void page_table_move(uint64_t from, uint64_t to, uint64_t count)
{
    take_pages(from, count, move_page, &(uint64_t){to - from});
    page_table_set_shared(to, count, page_table_is_shared(from));
}

void page_table_set_shared(uint64_t first, uint64_t count, bool is_shared)
{
    if (count > 0)
        VG_(bindRangeMap)(shared, first, first + count - 1, is_shared);
}

bool page_table_is_shared(uint64_t page)
{
    UWord first = 0;
    UWord last = 0;
    UWord is_shared = false;
    VG_(lookupRangeMap)(&first, &last, &is_shared, shared, page);
    return is_shared;
}

#include "engine/sim/miss_time.h"

enum { LINE_BITS = 6, RECENT_COUNT = 256, STRIDE_COUNT = 256, LONGEST_STRIDE = 64 };

typedef struct {
    uint32_t line;
    int32_t stride;
} Stride;

uint64_t miss_time_translations[TRANSLATION_COUNT];

static uint32_t recent[RECENT_COUNT]; /* lines that have missed the second level */
static Stride strides[STRIDE_COUNT];  /* by instruction */
static PageListener *page_listener;

void miss_time_init(PageListener *listener)
{
    page_listener = listener;
}

/* Prefetchers follow neighbouring lines, and an instruction that keeps a short stride. */
INLINE bool is_prefetched(uint32_t line, uint64_t instruction)
{
    Stride *last = &strides[instruction % STRIDE_COUNT];
    int32_t stride = (int32_t)(line - last->line);
    bool keeps_stride =
        (stride == last->stride) & ((uint32_t)stride + LONGEST_STRIDE <= 2 * LONGEST_STRIDE);
    bool has_neighbour = (recent[(line - 1) % RECENT_COUNT] == line - 1) |
                         (recent[(line + 1) % RECENT_COUNT] == line + 1);
    *last = (Stride){line, stride};
    recent[line % RECENT_COUNT] = line;
    return keeps_stride | has_neighbour;
}

/* Returns the latency. */
INLINE uint32_t translate(uint64_t page, const Miss *miss)
{
    uint64_t *known = &miss_time_translations[page % TRANSLATION_COUNT];
    if (!SELDOM(*known != page + 1))
        return 0;
    *known = page + 1;
    page_listener(page, miss);
    return PAGE_WALK_LATENCY;
}

uint32_t miss_time_of_any(const Miss *miss, Source source)
{
    uint64_t page = miss->address >> PAGE_BITS;
    uint32_t latency = translate(page, miss) + miss_latencies[source];
    if (SELDOM((miss->address + miss->size - 1) >> PAGE_BITS != page))
        translate(page + 1, miss);
    uint32_t wait = CYCLES(latency) / 8 * wait_eighths[miss->wait];
    if (source == FROM_SECOND_LEVEL)
        return wait;
    uint32_t transfer = CYCLES(line_transfers[source]);
    wait *= !is_prefetched((uint32_t)(miss->address >> LINE_BITS), miss->instruction);
    return MAX(transfer, wait);
}

void miss_time_forget_pages(uint64_t first, uint64_t count)
{
    for (uint64_t page = first; page < first + MIN(count, TRANSLATION_COUNT); page++) {
        uint64_t *known = &miss_time_translations[page % TRANSLATION_COUNT];
        if (*known - 1 - first < count)
            *known = 0;
        miss_filter_forget_page(page);
    }
}

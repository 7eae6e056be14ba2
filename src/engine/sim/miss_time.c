#include "engine/sim/miss_time.h"

#include "engine/core/pages.h"

/* The second level has 1 MiB. A set is one word of four tags, the most recently used lowest. */
enum { LINE_BITS = 6, SET_BITS = 12, TAG_BITS = 16 };

enum { TRANSLATION_COUNT = 4096, RECENT_COUNT = 256, STRIDE_COUNT = 256, LONGEST_STRIDE = 64 };

typedef struct {
    uint32_t line;
    int32_t stride;
} Stride;

typedef struct {
    uint64_t second_level[1 << SET_BITS];
    uint64_t translations[TRANSLATION_COUNT]; /* each is its page plus 1 */
    uint32_t recent[RECENT_COUNT];            /* lines that have missed */
    Stride strides[STRIDE_COUNT];             /* by instruction */
} State;

static State *state;
static PageListener *page_listener;

void miss_time_init(PageListener *listener)
{
    state = pages_allocate_dense(sizeof *state);
    page_listener = listener;
}

INLINE bool is_in_second_level(uint64_t line)
{
    const uint64_t lowest_bits = UINT64_MAX / UINT16_MAX;
    uint64_t *set = &state->second_level[line % (1 << SET_BITS)];
    uint64_t tag = (uint16_t)((line >> SET_BITS) + 1);
    uint64_t differences = *set ^ tag * lowest_bits;
    uint64_t matches = (differences - lowest_bits) & ~differences & lowest_bits << (TAG_BITS - 1);
    /* The ways up to the one that matches, or all of them. */
    uint64_t moving = matches ^ (matches - 1);
    *set = (*set & ~moving) | ((*set << TAG_BITS | tag) & moving);
    return matches != 0;
}

/* Prefetchers follow neighbouring lines, and an instruction that keeps a short stride. */
INLINE bool is_prefetched(uint32_t line, uint64_t instruction)
{
    Stride *last = &state->strides[instruction % STRIDE_COUNT];
    int32_t stride = (int32_t)(line - last->line);
    bool keeps_stride =
        (stride == last->stride) & ((uint32_t)stride + LONGEST_STRIDE <= 2 * LONGEST_STRIDE);
    bool has_neighbour = (state->recent[(line - 1) % RECENT_COUNT] == line - 1) |
                         (state->recent[(line + 1) % RECENT_COUNT] == line + 1);
    *last = (Stride){line, stride};
    state->recent[line % RECENT_COUNT] = line;
    return keeps_stride | has_neighbour;
}

/* Returns the latency. */
INLINE uint32_t translate(uint64_t page, const Miss *miss)
{
    uint64_t *known = &state->translations[page % TRANSLATION_COUNT];
    if (!SELDOM(*known != page + 1))
        return 0;
    *known = page + 1;
    page_listener(page, miss);
    return PAGE_WALK_LATENCY;
}

INLINE uint32_t find_ticks(const Miss *miss, uint32_t latency)
{
    uint64_t line = miss->address >> LINE_BITS;
    size_t source =
        (size_t)!is_in_second_level(line) * (FROM_THIRD_LEVEL + miss->misses_last_level);
    uint32_t transfer = CYCLES(line_transfers[source]);
    uint32_t wait = CYCLES(latency + miss_latencies[source]) * wait_sixteenths[miss->wait] / 16;
    return MAX(transfer, wait * !is_prefetched((uint32_t)line, miss->instruction));
}

uint64_t miss_time_simulate(Miss *misses, size_t count)
{
    uint64_t sum = 0;
    for (Miss *miss = misses; miss < misses + count; miss++) {
        uint64_t page = miss->address >> PAGE_BITS;
        uint32_t latency = translate(page, miss);
        if (SELDOM((miss->address + miss->size - 1) >> PAGE_BITS != page))
            translate(page + 1, miss);
        sum += miss->ticks = SELDOM(miss->is_hit) ? 0 : (uint16_t)find_ticks(miss, latency);
    }
    return sum;
}

void miss_time_forget_pages(uint64_t first, uint64_t count)
{
    for (uint64_t page = first; page < first + MIN(count, TRANSLATION_COUNT); page++) {
        uint64_t *known = &state->translations[page % TRANSLATION_COUNT];
        if (*known - 1 - first < count)
            *known = 0;
    }
}

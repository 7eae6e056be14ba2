#include "engine/data/size_sampling.h"

#include "engine/core/hash.h"
#include "engine/core/options.h"
#include "engine/data/uses.h"

enum { WINDOW_BLOCKS = 250 };

/* A span has more windows' room the more these caches have missed. */
enum { MISSES_PER_WEIGHT = 500000, LEAST_WEIGHT = 4, MOST_WEIGHT = 32 };

static uint64_t span_count, span_end, next_change;
static uint32_t weight = 1;
static bool is_open = true;

/* A part of a run may be too short to be sampled. */
static uint32_t choose_weight(void)
{
    uint32_t wanted = (uint32_t)MIN(uses_seen / MISSES_PER_WEIGHT, MOST_WEIGHT);
    return options.wants_phases || options.timer != TIMER_NONE || wanted < LEAST_WEIGHT ? 1
                                                                                        : wanted;
}

static void set_open(bool opens)
{
    last_level_drain();
    uses_set_weight(opens ? weight : 0, span_count % SAMPLE_PART_COUNT);
    line_watch_see_small_caches(is_open = opens);
}

uint64_t size_sampling_update(uint64_t blocks_done)
{
    if (blocks_done >= next_change && is_open) {
        weight = choose_weight();
        if (weight == 1)
            return UINT64_MAX;
        uint64_t start = MAX(span_end, blocks_done);
        span_end = start + (uint64_t)weight * WINDOW_BLOCKS;
        next_change = start + hash_mix(++span_count, 0) % weight * WINDOW_BLOCKS;
        set_open(false);
    }
    if (blocks_done >= next_change) {
        next_change = blocks_done + WINDOW_BLOCKS;
        set_open(true);
    }
    return next_change;
}

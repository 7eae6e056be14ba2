#include "engine/sim/line_watch.h"
#include "engine/sim/miss_time.h"

#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <glib.h>

enum { MOST_LINES = 4096, BASE = 1 << 24 };

typedef struct {
    uint64_t kinds[MISS_KIND_COUNT], sizes[CACHE_SIZE_COUNT + 1], used_bytes;
} Sums;

static Sums seen, expected;

static void hear_misses(const Miss *misses UNUSED, size_t count UNUSED)
{
    const LineUse *uses = NULL;
    for (size_t i = 0, end = line_watch_take(&uses); i < end; i++) {
        seen.kinds[uses[i].kind] += uses[i].is_miss;
        seen.sizes[uses[i].missed_sizes]++;
        seen.used_bytes += line_use_fills_way(&uses[i]) ? count_bits(uses[i].evicted_bytes) : 0;
    }
}

static void hear_page(uint64_t page UNUSED, const Miss *miss UNUSED)
{
}

/* As a back end does it. */
static void simulate(uint64_t address, uint8_t size)
{
    if (!line_watch_try_hit(address, size, false) && line_watch_read(address, size, 7, WAIT_USUAL))
        last_level_drain();
}

/* One list of all lines, the last used first. A set holds the first of those that belong to it. */
static void model(Geometry geometry, uint64_t address, size_t size)
{
    static struct {
        uint64_t line, used;
    } order[MOST_LINES], own;
    static size_t count;
    uint64_t line = address / DATA_LINE_SIZE;
    size_t place = 0;
    size_t in_set = 0;
    for (; place < count && order[place].line != line; place++)
        in_set += ((order[place].line ^ line) & (geometry.sets - 1)) == 0;
    bool is_first = place == count;
    count += is_first;
    own = order[place];
    if (is_first || in_set >= geometry.ways) {
        expected.kinds[is_first                                        ? MISS_FIRST
                       : place < (size_t)geometry.sets * geometry.ways ? MISS_CONFLICT
                                                                       : MISS_CAPACITY]++;
        own.used = 0;
    }
    size_t sizes = 0;
    while (sizes < CACHE_SIZE_COUNT &&
           (is_first || place >= (size_t)(SMALLEST_CACHE_SIZE / DATA_LINE_SIZE) << sizes))
        sizes++;
    expected.sizes[sizes]++;
    for (size_t byte = address % DATA_LINE_SIZE; size-- > 0; byte++) {
        expected.used_bytes += !(own.used >> byte & 1);
        own.used |= UINT64_C(1) << byte;
    }
    own.line = line;
    memmove(order + 1, order, place * sizeof *order);
    order[0] = own;
}

static void ignore_line(uint64_t line UNUSED, uint64_t used UNUSED, uint64_t written UNUSED)
{
}

typedef struct {
    Geometry geometry;
    bool switches;
    int accesses;
} Case;

ParameterizedTestParameters(line_watch, agrees_with_a_plain_list)
{
    /* The last has enough accesses to close the holes in the order of lines. */
    static Case cases[] = {{{64, 8, 6}, false, 60000}, {{64, 12, 6}, true, 60000},
                           {{16, 2, 6}, true, 60000},  {{1, 16, 6}, false, 60000},
                           {{256, 8, 6}, true, 60000}, {{64, 8, 6}, true, 1900000}};
    return cr_make_param_array(Case, cases, G_N_ELEMENTS(cases));
}

ParameterizedTest(Case *each, line_watch, agrees_with_a_plain_list)
{
    first_level_init(USUAL_FIRST_LEVEL, each->geometry);
    miss_time_init(hear_page);
    last_level_init(USUAL_LAST_LEVEL, false, hear_misses);
    line_watch_init();
    g_autoptr(GRand) random = g_rand_new_with_seed(27);
    for (int done = 0; done < each->accesses;) {
        /* Some steps lead to one set, and the longest to one slot. */
        static const uint64_t steps[] = {64, 64, 192, 4096, SLOT_COUNT * 64};
        static const int32_t lengths[] = {700, 513, 600, 70, 20};
        int32_t pick = g_rand_int_range(random, 0, G_N_ELEMENTS(steps));
        int32_t length =
            g_rand_boolean(random) ? lengths[pick] : g_rand_int_range(random, 1, lengths[pick]);
        bool is_cycle = g_rand_boolean(random);
        for (int32_t i = 0; i < 3 * length; i++, done++) {
            uint64_t address =
                BASE +
                steps[pick] *
                    (uint64_t)(is_cycle ? i % length : g_rand_int_range(random, 0, length)) +
                (uint64_t)g_rand_int_range(random, 0, 56);
            uint8_t size = (uint8_t)g_rand_int_range(random, 1, 9);
            simulate(address, size);
            model(each->geometry, address, size);
        }
        last_level_drain();
        line_watch_see_small_caches(!each->switches || g_rand_boolean(random));
        if (g_rand_boolean(random))
            line_watch_end_turn(ignore_line);
    }
    for (uint32_t way = 0; way < each->geometry.sets * each->geometry.ways; way++)
        seen.used_bytes += count_bits(line_watch_find_used(way));
    cr_expect_arr_eq(seen.kinds, expected.kinds, sizeof seen.kinds);
    cr_expect_eq(seen.used_bytes, expected.used_bytes);
    for (size_t sizes = each->switches ? SAMPLED_SIZE_COUNT + 1 : 1; sizes <= CACHE_SIZE_COUNT;
         sizes++)
        cr_expect_eq(seen.sizes[sizes], expected.sizes[sizes], "%zu sizes", sizes);
}

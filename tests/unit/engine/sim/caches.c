#include "engine/sim/first_level.h"
#include "engine/sim/last_level.h"
#include "engine/sim/miss_time.h"

#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <stdlib.h>
#include <string.h>

/* The plainest cache that evicts the line used longest ago. It starts with line 0 in each way. */
typedef struct {
    Geometry geometry;
    uint64_t *lines;
} Model;

static Model model_new(Geometry geometry)
{
    return (Model){geometry, calloc((size_t)geometry.sets * geometry.ways, sizeof(uint64_t))};
}

static bool model_use_line(Model model, uint64_t line)
{
    uint64_t *set = model.lines + line % model.geometry.sets * model.geometry.ways;
    size_t way = 0;
    while (way + 1 < model.geometry.ways && set[way] != line)
        way++;
    bool is_miss = set[way] != line;
    memmove(set + 1, set, way * sizeof *set);
    *set = line;
    return is_miss;
}

static bool model_misses(Model model, uint64_t address, size_t size)
{
    uint64_t first = address >> model.geometry.line_bits;
    uint64_t last = (address + size - 1) >> model.geometry.line_bits;
    bool is_miss = model_use_line(model, first);
    return (last != first && model_use_line(model, last)) || is_miss;
}

/* As a back end does it. */
static void simulate(AccessKind kind, uint64_t address, uint8_t size)
{
    FirstLevel *cache = kind == ACCESS_FETCH ? &instruction_cache : &data_cache;
    if (first_level_try_hit(cache, cache->geometry, address,
                            (1 << cache->geometry.line_bits) - size, ++first_level_clock))
        return;
    if (kind == ACCESS_FETCH  ? first_level_fetch(address, size)
        : kind == ACCESS_READ ? first_level_read(address, size, 7, WAIT_USUAL)
                              : first_level_write(address, size, 7))
        last_level_drain();
}

static uint64_t pages_heard;

static void hear_page(uint64_t page UNUSED, const Miss *miss UNUSED)
{
    pages_heard++;
}

static void set_up(void)
{
    miss_time_init(hear_page);
}

TestSuite(caches, .init = set_up);

static uint64_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state >> 24;
}

/* Hot lines, lines of one set, lines that want one slot, far ones, and any at all. */
static uint64_t random_address(uint64_t *state)
{
    static const uint64_t masks[] = {0xff, 0x3fff, 0xf03f, 0x1c0007f, 0x7f0000007f, 0xffffff};
    uint64_t mask = masks[next_random(state) % COUNT_OF(masks)];
    return next_random(state) & mask;
}

typedef struct {
    Geometry instructions, data, last_level;
    bool may_use_avx2;
} Case;

ParameterizedTestParameters(caches, miss_as_the_plain_model_does)
{
    static Case cases[] = {
        {{64, 8, 6}, {64, 8, 6}, {8192, 16, 6}, true},
        {{64, 8, 6}, {64, 8, 6}, {8192, 16, 6}, false},
        {{32, 1, 5}, {16, 2, 5}, {512, 4, 5}, true},
        {{16, 2, 7}, {64, 12, 6}, {2048, 8, 5}, true},
        {{1, 4, 6}, {1, 8, 6}, {1, 64, 6}, true},
        {{16384, 4, 6}, {65536, 2, 5}, {1024, 32, 6}, true},
        {{1, 2, 23}, {2, 2, 19}, {2, 8, 23}, true},
    };
    return cr_make_param_array(Case, cases, COUNT_OF(cases));
}

static bool has_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

ParameterizedTest(Case *shape, caches, miss_as_the_plain_model_does)
{
    first_level_init(shape->instructions, shape->data);
    last_level_init(shape->last_level, shape->may_use_avx2 && has_avx2(), NULL);
    Model first[] = {model_new(shape->instructions), model_new(shape->data)};
    Model last = model_new(shape->last_level);
    EngineCosts expected = {0};
    uint64_t state = 1;
    for (size_t step = 1; step <= 200000; step++) {
        AccessKind kind = next_random(&state) % ACCESS_KIND_COUNT;
        uint64_t address = random_address(&state);
        uint8_t size = 1 + next_random(&state) % 32;
        simulate(kind, address, size);
        if (model_misses(first[kind != ACCESS_FETCH], address, size))
            events_add_misses(expected.events, kind, 1, model_misses(last, address, size));
        /* That must change no count. */
        if (step % 9973 == 0)
            first_level_note_unmapped(random_address(&state) & ~0xfffULL, 1 << 20);
        if (step % 997 == 0)
            cr_assert_arr_eq(last_level_misses().events, expected.events,
                             EVENT_TICKS * sizeof(uint64_t));
    }
    cr_assert_gt(expected.events[EVENT_DLMR], 100);
    free(first[0].lines);
    free(first[1].lines);
    free(last.lines);
}

static Miss heard[4];
static size_t heard_count;

static void listen(const Miss *misses, size_t count)
{
    memcpy(heard + heard_count, misses, count * sizeof *misses);
    heard_count += count;
}

Test(caches, the_listener_gets_each_miss_with_the_context_that_it_had)
{
    first_level_init((Geometry){1, 1, 6}, (Geometry){1, 1, 6});
    last_level_init(USUAL_LAST_LEVEL, false, listen);
    const uint64_t addresses[] = {4096, 4100, 8192, 4096};
    for (current_tag = 0; current_tag < COUNT_OF(addresses); current_tag++)
        simulate(ACCESS_WRITE, addresses[current_tag], 4);
    cr_assert_eq(heard_count, 0);
    last_level_drain();
    cr_assert_eq(heard_count, 3);
    cr_assert(heard[1].context_tag == 2 && heard[1].address == 8192 && heard[1].misses_last_level);
    cr_assert(heard[2].context_tag == 3 && heard[2].instruction == 7 &&
              !heard[2].misses_last_level);
}

/* On Arm, a pointer may have a tag in its top byte, and cachegrind takes that as part of it. */
Test(caches, lines_that_differ_only_in_their_top_bits_are_two_lines)
{
    first_level_init(USUAL_FIRST_LEVEL, USUAL_FIRST_LEVEL);
    last_level_init(USUAL_LAST_LEVEL, false, NULL);
    for (uint64_t step = 0; step < 30; step++)
        simulate(ACCESS_READ, 4096 + (step % 3 << 56), 8);
    cr_assert_eq(last_level_misses().events[EVENT_D1MR], 3);
}

Test(caches, a_line_that_is_still_cached_shows_its_page_again_once_that_was_unmapped)
{
    first_level_init(USUAL_FIRST_LEVEL, USUAL_FIRST_LEVEL);
    last_level_init(USUAL_LAST_LEVEL, false, NULL);
    for (uint64_t round = 1; round <= 3; round++) {
        simulate(ACCESS_WRITE, 5 << PAGE_BITS, 8);
        simulate(ACCESS_READ, 5 << PAGE_BITS, 8);
        cr_assert_eq(last_level_misses().events[EVENT_D1MW], 1);
        cr_assert_eq(pages_heard, round);
        miss_time_forget_pages(5, 1);
        first_level_note_unmapped(5 << PAGE_BITS, 1 << PAGE_BITS);
    }
}

/* In the second round over `count` lines, in the order that the odd `step` gives. */
static double cycles_for_each_line(uint64_t count, uint64_t step, Wait wait)
{
    uint64_t before = 0;
    for (int round = 0; round < 2; round++) {
        before = last_level_misses().events[EVENT_TICKS];
        for (uint64_t i = 0; i < count; i++)
            if (first_level_read((count + i * step % count) * 64, 8, 7, wait))
                last_level_drain();
    }
    return (double)(last_level_misses().events[EVENT_TICKS] - before) / TICKS_PER_CYCLE /
           (double)count;
}

Test(caches, a_miss_takes_as_long_as_its_source_and_its_wait_say)
{
    enum { SCATTERED = 10007 };
    first_level_init(USUAL_FIRST_LEVEL, USUAL_FIRST_LEVEL);
    last_level_init(USUAL_LAST_LEVEL, has_avx2(), NULL);
    cr_assert_float_eq(cycles_for_each_line(1 << 14, SCATTERED, WAIT_CHAINED), 8, 0.1);
    cr_assert_float_eq(cycles_for_each_line(1 << 16, SCATTERED, WAIT_CHAINED), 60, 1);
    cr_assert_float_eq(cycles_for_each_line(1 << 18, SCATTERED, WAIT_CHAINED), 500, 5);
    cr_assert_float_eq(cycles_for_each_line(1 << 18, SCATTERED, WAIT_OVERLAPPED), 62.5, 1);
    cr_assert_float_eq(cycles_for_each_line(1 << 18, 1, WAIT_CHAINED), 6, 0.1);
    cr_assert_float_eq(cycles_for_each_line(1 << 18, 9, WAIT_CHAINED), 6, 0.1);
}

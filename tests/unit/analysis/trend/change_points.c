#include "support.h"

#include "analysis/trend/new_changes.h"

#include <math.h>

enum { NIGHTS = 90, SEEDS = 300 };

typedef struct {
    double noise;
    size_t step_night;
    double step;
    double creep;
} Shape;

static Course make_course(Point *points, size_t count, Shape shape, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t i = 0; i < count; i++) {
        double radius = sqrt(-2 * log(1 - g_rand_double(random)));
        double wobble = radius * cos(2 * G_PI * g_rand_double(random));
        double level =
            (i >= shape.step_night ? 1 + shape.step : 1) * pow(1 + shape.creep, (double)i);
        points[i] = (Point){llround(3e7 * level * (1 + shape.noise * wobble)), false, seed % 2};
    }
    return (Course){points, count, {true, 1, 0}, 0};
}

static char *describe(const int64_t *values, size_t count)
{
    g_autofree Point *points = g_new0(Point, count);
    for (size_t i = 0; i < count; i++)
        points[i] = (Point){values[i], false, false};
    g_autoptr(GArray) moves = moves_find((Course){points, count, {true, 1, 0}, 0});
    GString *text = g_string_new("");
    for (size_t i = 0; i < moves->len; i++) {
        const Move *move = &g_array_index(moves, Move, i);
        g_string_append_printf(text, "%s %zu-%zu;", move->laps ? "drift" : "step", move->start,
                               move->end);
    }
    return g_string_free(text, FALSE);
}

#define ASSERT_MOVES(expected, ...)                                                                \
    do {                                                                                           \
        const int64_t values[] = {__VA_ARGS__};                                                    \
        g_autofree char *found = describe(values, G_N_ELEMENTS(values));                           \
        cr_assert_str_eq(found, expected);                                                         \
    } while (0)

/* How often a nightly look would have news. */
static size_t count_news(Course course, size_t first_night)
{
    size_t total = course.count;
    size_t news = 0;
    for (course.count = first_night; course.count <= total; course.count++) {
        g_autoptr(GArray) moves = moves_find(course);
        moves_keep_new(moves, course, course.count - 1);
        news += moves->len;
    }
    return news;
}

Test(moves, exact_series)
{
    ASSERT_MOVES("", 1000);
    ASSERT_MOVES("", 1000, 1010, 1000);
    ASSERT_MOVES("step 0-1;", 1000, 1011);
    ASSERT_MOVES("step 1-2;", 0, 0, 1);
    ASSERT_MOVES("step 0-1;step 1-2;", 1000, 1050, 1100);
    ASSERT_MOVES("step 1-2;step 2-3;", 1000, 1000, 1020, 1000, 1000);
    ASSERT_MOVES("drift 1-4;", 1000, 1000, 1004, 1008, 1012, 1012);
    ASSERT_MOVES("step 0-1;", -INT64_MAX, INT64_MAX);
}

Test(moves, one_repeat_shows_that_a_busy_series_is_exact)
{
    ASSERT_MOVES("step 7-8;", 30000000, 30090000, 30010000, 30010000, 29930000, 30050000, 29980000,
                 30040000, 30400000);
}

Test(moves, a_step_under_noise_is_found_on_its_night)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        Point points[NIGHTS];
        size_t night = 2 + seed % (NIGHTS - 4);
        g_autoptr(GArray) moves =
            moves_find(make_course(points, NIGHTS, (Shape){0.004, night, 0.04, 0}, seed));
        cr_assert_eq(moves->len, 1, "seed %u: %u moves", seed, moves->len);
        Move move = g_array_index(moves, Move, 0);
        cr_assert(move.laps == 0 && move.end == night, "seed %u", seed);
        cr_assert_float_eq((double)move.after / (double)move.before, 1.04, 0.012, "seed %u", seed);
    }
}

Test(moves, creep_is_one_drift)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        Point points[NIGHTS];
        Shape shape = {seed == 0 ? 0 : 0.004, 0, 0, 0.001};
        g_autoptr(GArray) moves = moves_find(make_course(points, NIGHTS, shape, seed));
        cr_assert_eq(moves->len, 1, "seed %u: %u moves", seed, moves->len);
        Move move = g_array_index(moves, Move, 0);
        cr_assert_gt(move.laps, 0);
        cr_assert_float_eq((double)move.after / (double)move.before, 1.085, 0.012, "seed %u", seed);
    }
}

Test(moves, noise_raises_no_alarm)
{
    for (guint32 seed = 0; seed < 4 * SEEDS; seed++) {
        Point points[NIGHTS];
        Course course =
            make_course(points, NIGHTS, (Shape){seed % 4 < 2 ? 0.004 : 0.03, 0, 0, 0}, seed);
        if (seed % 3 == 0)
            points[5 + seed % 80].value += 3000000;
        g_autoptr(GArray) moves = moves_find(course);
        cr_assert_eq(moves->len, 0, "seed %u", seed);
    }
}

Test(moves, a_count_that_flips_with_no_change_of_code_is_noisy)
{
    Point points[NIGHTS];
    for (size_t i = 0; i < NIGHTS; i++)
        points[i] = (Point){i % 7 < 2 ? 1030000 : 1000000, false, true};
    g_autoptr(GArray) moves = moves_find((Course){points, NIGHTS, {true, 1, 0}, 0});
    cr_assert_eq(moves->len, 0);
}

Test(moves, a_step_is_news_once_and_a_drift_when_it_doubles)
{
    Point points[NIGHTS];
    for (guint32 seed = 0; seed < 60; seed++) {
        Shape shape = {seed == 0 ? 0 : 0.004, 20 + seed, seed % 3 ? 0.04 : 0.02, 0};
        cr_assert_eq(count_news(make_course(points, NIGHTS, shape, seed), 10), 1, "seed %u", seed);
    }
    cr_assert_eq(count_news(make_course(points, NIGHTS, (Shape){0, 0, 0, 0.001}, 0), 1), 4);
}

Test(moves, a_small_step_does_not_hide_the_news_of_a_large_one)
{
    Point points[NIGHTS];
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        Course course = make_course(points, 41, (Shape){0.004, 30, 0.015, 0}, seed);
        points[40].value += points[40].value / 2;
        g_autoptr(GArray) moves = moves_find(course);
        moves_keep_new(moves, course, 40);
        cr_assert(moves->len > 0 && g_array_index(moves, Move, moves->len - 1).end == 40, "seed %u",
                  seed);
    }
}

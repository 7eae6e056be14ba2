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

static SeriesView make_view(SeriesPoint *points, size_t count, Shape shape, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t i = 0; i < count; i++) {
        double radius = sqrt(-2 * log(1 - g_rand_double(random)));
        double wobble = radius * cos(2 * G_PI * g_rand_double(random));
        double level =
            (i >= shape.step_night ? 1 + shape.step : 1) * pow(1 + shape.creep, (double)i);
        points[i] =
            (SeriesPoint){llround(3e7 * level * (1 + shape.noise * wobble)), false, seed % 2};
    }
    return (SeriesView){points, count, {true, 1, 0}, 0};
}

static char *describe(const int64_t *values, size_t count)
{
    g_autofree SeriesPoint *points = g_new0(SeriesPoint, count);
    for (size_t i = 0; i < count; i++)
        points[i] = (SeriesPoint){values[i], .has_new_code = true};
    g_autoptr(GArray) changes = change_points_find((SeriesView){points, count, {true, 1, 0}, 0});
    GString *text = g_string_new("");
    for (size_t i = 0; i < changes->len; i++) {
        const TrendChange *change = &g_array_index(changes, TrendChange, i);
        g_string_append_printf(text, "%s %zu-%zu;", change->limit_multiples ? "drift" : "step",
                               change->start, change->end);
    }
    return g_string_free(text, FALSE);
}

#define ASSERT_CHANGES(expected, ...)                                                              \
    do {                                                                                           \
        const int64_t values[] = {__VA_ARGS__};                                                    \
        g_autofree char *found = describe(values, G_N_ELEMENTS(values));                           \
        cr_assert_str_eq(found, expected);                                                         \
    } while (0)

static void keep_new(GArray *changes, SeriesView view, size_t known)
{
    changes_mark_new(changes, view, known);
    for (guint i = changes->len; i-- > 0;)
        if (!g_array_index(changes, TrendChange, i).is_in_window)
            g_array_remove_index(changes, i);
}

/* How often a nightly `trend --new` would report a change. */
static size_t count_reports(SeriesView view, size_t first_night)
{
    size_t total = view.count;
    size_t reports = 0;
    for (view.count = first_night; view.count <= total; view.count++) {
        g_autoptr(GArray) changes = change_points_find(view);
        keep_new(changes, view, view.count - 1);
        reports += changes->len;
    }
    return reports;
}

Test(change_points, exact_series)
{
    ASSERT_CHANGES("", 1000);
    ASSERT_CHANGES("", 1000, 1010, 1000);
    ASSERT_CHANGES("step 0-1;", 1000, 1011);
    ASSERT_CHANGES("step 1-2;", 0, 0, 1);
    ASSERT_CHANGES("step 0-1;step 1-2;", 1000, 1050, 1100);
    ASSERT_CHANGES("step 1-2;step 2-3;", 1000, 1000, 1020, 1000, 1000);
    ASSERT_CHANGES("drift 1-4;", 1000, 1000, 1004, 1008, 1012, 1012);
    ASSERT_CHANGES("step 0-1;", -INT64_MAX, INT64_MAX);
}

Test(change_points, one_repeat_shows_that_a_busy_series_is_exact)
{
    ASSERT_CHANGES("step 7-8;", 30000000, 30090000, 30010000, 30010000, 29930000, 30050000,
                   29980000, 30040000, 30400000);
}

Test(change_points, a_step_under_noise_is_found_on_its_night)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        SeriesPoint points[NIGHTS];
        size_t night = 2 + seed % (NIGHTS - 4);
        g_autoptr(GArray) changes =
            change_points_find(make_view(points, NIGHTS, (Shape){0.004, night, 0.04, 0}, seed));
        cr_assert_eq(changes->len, 1, "seed %u: %u moves", seed, changes->len);
        TrendChange change = g_array_index(changes, TrendChange, 0);
        cr_assert(change.limit_multiples == 0 && change.end == night, "seed %u", seed);
        cr_assert_float_eq((double)change.after / (double)change.before, 1.04, 0.012, "seed %u",
                           seed);
    }
}

Test(change_points, creep_is_one_drift)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        SeriesPoint points[NIGHTS];
        Shape shape = {seed == 0 ? 0 : 0.004, 0, 0, 0.001};
        g_autoptr(GArray) changes = change_points_find(make_view(points, NIGHTS, shape, seed));
        cr_assert_eq(changes->len, 1, "seed %u: %u moves", seed, changes->len);
        TrendChange change = g_array_index(changes, TrendChange, 0);
        cr_assert_gt(change.limit_multiples, 0);
        cr_assert_float_eq((double)change.after / (double)change.before, 1.085, 0.012, "seed %u",
                           seed);
    }
}

Test(change_points, noise_raises_no_alarm)
{
    for (guint32 seed = 0; seed < 4 * SEEDS; seed++) {
        SeriesPoint points[NIGHTS];
        SeriesView view =
            make_view(points, NIGHTS, (Shape){seed % 4 < 2 ? 0.004 : 0.03, 0, 0, 0}, seed);
        if (seed % 3 == 0)
            points[5 + seed % 80].value += 3000000;
        g_autoptr(GArray) changes = change_points_find(view);
        cr_assert_eq(changes->len, 0, "seed %u", seed);
    }
}

Test(change_points, a_count_that_flips_with_no_change_of_code_is_noisy)
{
    SeriesPoint points[NIGHTS];
    for (size_t i = 0; i < NIGHTS; i++)
        points[i] = (SeriesPoint){i % 7 < 2 ? 1030000 : 1000000, false, true};
    g_autoptr(GArray) changes = change_points_find((SeriesView){points, NIGHTS, {true, 1, 0}, 0});
    cr_assert_eq(changes->len, 0);
}

Test(change_points, a_step_is_news_once_and_a_drift_when_it_doubles)
{
    SeriesPoint points[NIGHTS];
    for (guint32 seed = 0; seed < 60; seed++) {
        Shape shape = {seed == 0 ? 0 : 0.004, 20 + seed, seed % 3 ? 0.04 : 0.02, 0};
        cr_assert_eq(count_reports(make_view(points, NIGHTS, shape, seed), 10), 1, "seed %u", seed);
    }
    cr_assert_eq(count_reports(make_view(points, NIGHTS, (Shape){0, 0, 0, 0.001}, 0), 1), 4);
}

Test(change_points, a_small_step_does_not_hide_the_news_of_a_large_one)
{
    SeriesPoint points[NIGHTS];
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        SeriesView view = make_view(points, 41, (Shape){0.004, 30, 0.015, 0}, seed);
        points[40].value += points[40].value / 2;
        g_autoptr(GArray) changes = change_points_find(view);
        keep_new(changes, view, 40);
        cr_assert(changes->len > 0 &&
                      g_array_index(changes, TrendChange, changes->len - 1).end == 40,
                  "seed %u", seed);
    }
}

Test(change_points, commits_that_move_an_exact_count_are_no_noise)
{
    ASSERT_CHANGES("step 8-9;", 1000000, 1008000, 1001000, 1007000, 999000, 1006000, 1000000,
                   1007000, 1001000, 1032000);
}

Test(change_points, the_first_nights_of_a_noisy_series_raise_few_alarms)
{
    size_t alarms = 0;
    for (guint32 seed = 0; seed < 1000; seed++) {
        SeriesPoint points[3];
        alarms += count_reports(make_view(points, 3, (Shape){0.01, 0, 0, 0}, seed), 2);
        cr_assert_eq(count_reports(make_view(points, 2, (Shape){0.001, 1, 0.1, 0}, seed), 2), 1);
    }
    cr_assert_leq(alarms, 3);
}

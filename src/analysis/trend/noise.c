#include "analysis/trend/noise.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Each block of points takes its noise from the window around it, since noise can come and go. */
enum { BLOCK = 30, WINDOW = 60, FEWEST_TO_TRUST = 5, FEWEST_FLIPS = 3 };

#define MAD_TO_DEVIATION 1.4826
#define OUTLIER_DEVIATIONS 5.0
#define MOST_UNTRUSTED_NOISE 0.002
#define DEVIATIONS_IN_RUN_RANGE 6.0
#define UNLIKELY 1e-4

/* Changes from one point to the next, as fractions. */
typedef struct {
    double values[WINDOW];
    size_t count;
} Changes;

static int compare_reals(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double ranked(Changes *changes, size_t rank)
{
    qsort(changes->values, changes->count, sizeof(double), compare_reals);
    return changes->values[rank];
}

/* The median finds the outliers. The root mean square of the rest is the steadier estimate. */
static double deviation_of(Changes changes)
{
    size_t middle = (changes.count - 1) / 2;
    double creep = ranked(&changes, middle);
    for (size_t i = 0; i < changes.count; i++)
        changes.values[i] = fabs(changes.values[i] - creep);
    double bound = OUTLIER_DEVIATIONS * MAD_TO_DEVIATION * ranked(&changes, middle);
    double squares = 0;
    size_t kept = 0;
    for (; kept < changes.count && changes.values[kept] <= bound; kept++)
        squares += changes.values[kept] * changes.values[kept];
    return sqrt(squares / (double)MAX(kept, 1));
}

/* A noisy count of millions never repeats to the last digit, so one that does is exact. */
static bool repeats_too_often(size_t repeats, size_t tries, double deviation_in_events)
{
    double expected = (double)tries / (sqrt(2 * G_PI) * deviation_in_events);
    double chance = 1;
    for (size_t i = 1; i <= repeats; i++)
        chance *= expected / (double)i;
    return chance < UNLIKELY;
}

/* The size by which a count keeps flipping up and down while the code stays the same, or 0. */
static double flip_size(Changes *with_same_code)
{
    if (with_same_code->count < 2 * FEWEST_FLIPS)
        return 0;
    double fall = -ranked(with_same_code, FEWEST_FLIPS - 1);
    double rise = with_same_code->values[with_same_code->count - FEWEST_FLIPS];
    return fmax(0, fmin(rise, fall));
}

static double window_noise(const SeriesPoint *points, size_t count, double run_range)
{
    Changes all = {.count = 0};
    Changes with_same_code = {.count = 0};
    size_t repeats = 0;
    double least_size = HUGE_VAL;
    for (size_t i = 1; i < count; i++) {
        double before = (double)points[i - 1].value;
        double after = (double)points[i].value;
        double size = fmax(1, (fabs(before) + fabs(after)) / 2);
        if (points[i].has_new_setup)
            continue;
        least_size = fmin(least_size, size);
        repeats += points[i - 1].value == points[i].value;
        all.values[all.count++] = (after - before) / size;
        if (points[i].has_same_code && points[i - 1].value != points[i].value)
            with_same_code.values[with_same_code.count++] = (after - before) / size;
    }
    double deviation = 2 * repeats >= all.count ? 0 : deviation_of(all);
    if (deviation > 0 && repeats_too_often(repeats, all.count, deviation * least_size))
        deviation = 0;
    double flip = flip_size(&with_same_code);
    if (flip > OUTLIER_DEVIATIONS * deviation)
        return flip / 2;
    /* A difference between two points holds the noise of both. */
    deviation /= G_SQRT2;
    if (all.count < FEWEST_TO_TRUST)
        deviation = fmin(deviation, MOST_UNTRUSTED_NOISE);
    bool needs_runs = all.count < 2 * FEWEST_TO_TRUST && repeats == 0;
    return needs_runs ? fmax(deviation, run_range / DEVIATIONS_IN_RUN_RANGE) : deviation;
}

double *noise_estimate(const SeriesPoint *points, size_t count, double run_range)
{
    double *noise = g_new(double, count);
    size_t length = MIN(count, WINDOW);
    for (size_t block = 0; block < count; block += BLOCK) {
        size_t start = MIN(block - MIN(block, (WINDOW - BLOCK) / 2), count - length);
        double level = window_noise(points + start, length, run_range);
        for (size_t i = block; i < MIN(block + BLOCK, count); i++)
            noise[i] = level;
    }
    return noise;
}

#include "analysis/trend/noise.h"

#include "analysis/results/sample.h"

#include <glib.h>
#include <math.h>

/* Each block of points takes its noise from the window around it, since noise can come and go. */
enum { BLOCK = 30, WINDOW = 60, FEWEST_TO_TRUST = 5, FEWEST_FLIPS = 3 };

/* Without a word from the runs, only a history this long can show that a count is noisy. */
enum { FEWEST_TO_DOUBT = 20 };

#define MAD_TO_DEVIATION 1.4826
#define OUTLIER_DEVIATIONS 5.0
#define LEAST_UNTRUSTED_NOISE 0.0038
#define MOST_UNTRUSTED_NOISE 0.007
#define NOISE_OVER_LEAST_CHANGE 100.0
#define DEVIATIONS_IN_RUN_RANGE 6.0
#define UNLIKELY 1e-4

/* Changes from one point to the next, as fractions. */
typedef struct {
    double values[WINDOW];
    size_t count;
} Changes;

/* Quickselect, which takes a fraction of the time of a sort. */
static double ranked(Changes *changes, size_t rank)
{
    double *values = changes->values;
    for (size_t low = 0, high = changes->count; high - low > 1;) {
        double pivot = values[rank];
        values[rank] = values[high - 1];
        size_t smaller = low;
        for (size_t i = low; i + 1 < high; i++) {
            double value = values[i];
            values[i] = values[smaller];
            values[smaller] = value;
            smaller += value < pivot;
        }
        values[high - 1] = values[smaller];
        values[smaller] = pivot;
        low = smaller < rank ? smaller + 1 : smaller == rank ? rank : low;
        high = smaller > rank ? smaller : smaller == rank ? rank : high;
    }
    return values[rank];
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
    for (size_t i = 0; i < changes.count; i++) {
        bool is_kept = changes.values[i] <= bound;
        squares += is_kept ? changes.values[i] * changes.values[i] : 0;
        kept += is_kept;
    }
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
    double rise = ranked(with_same_code, with_same_code->count - FEWEST_FLIPS);
    return fmax(0, fmin(rise, fall));
}

/* What the pairs of neighbouring points in a window show. */
typedef struct {
    Changes all;
    Changes flips;            /* at one revision */
    size_t repeats;           /* equal values */
    size_t same_code_repeats; /* nearly equal ones, at one revision */
    size_t unexplained;       /* changes that no new commit stands behind */
    size_t by_runs[REPEATING_NO + 1];
    double least_size, least_change;
} Window;

static void add_pair(Window *window, const SeriesPoint *before, const SeriesPoint *after)
{
    double size = MAX(1, (fabs((double)before->value) + fabs((double)after->value)) / 2);
    double change = ((double)after->value - (double)before->value) / size;
    bool is_repeat = counts_are_nearly_equal(before->value, after->value);
    window->least_size = MIN(window->least_size, size);
    window->least_change = MIN(window->least_change, fabs(change));
    window->repeats += before->value == after->value;
    window->unexplained += !after->has_new_code && !is_repeat;
    window->all.values[window->all.count++] = change;
    if (!after->has_same_code)
        return;
    window->same_code_repeats += is_repeat;
    if (!is_repeat)
        window->flips.values[window->flips.count++] = change;
}

/* Changes from commit to commit are no noise, however many there are, if the runs repeat. */
static bool is_known_to_repeat(const Window *window)
{
    if (window->by_runs[REPEATING_NO] > 0 || window->flips.count > window->same_code_repeats)
        return false;
    bool is_short = window->all.count < FEWEST_TO_DOUBT;
    if (window->same_code_repeats >= 2)
        return true;
    return window->by_runs[REPEATING_YES] > 0 ? is_short || window->unexplained < FEWEST_TO_DOUBT
                                              : is_short && window->unexplained == 0;
}

static double deviation_in(const Window *window)
{
    if (2 * window->repeats >= window->all.count)
        return 0;
    double deviation = deviation_of(window->all);
    return deviation > 0 && repeats_too_often(window->repeats, window->all.count,
                                              deviation * window->least_size)
               ? 0
               : deviation;
}

/* So few changes may all be small by chance, or all be steps. */
static double bound_untrusted(const Window *window, double deviation)
{
    double least = fmin(LEAST_UNTRUSTED_NOISE, NOISE_OVER_LEAST_CHANGE * window->least_change);
    if (window->all.count >= 2 * FEWEST_TO_TRUST)
        return deviation;
    if (window->all.count >= FEWEST_TO_TRUST)
        return fmax(deviation, least);
    return CLAMP(deviation, least, MOST_UNTRUSTED_NOISE);
}

static double window_noise(const SeriesPoint *points, size_t count, double run_range)
{
    Window window = {.least_size = HUGE_VAL, .least_change = HUGE_VAL};
    for (size_t i = 0; i < count; i++) {
        window.by_runs[points[i].repeating]++;
        if (i > 0 && !points[i].has_new_setup)
            add_pair(&window, &points[i - 1], &points[i]);
    }
    bool repeats = is_known_to_repeat(&window) || window.all.count == 0;
    double deviation = repeats ? 0 : deviation_in(&window);
    double flip = flip_size(&window.flips);
    if (flip > OUTLIER_DEVIATIONS * deviation)
        return flip / 2;
    if (repeats)
        return 0;
    /* A difference between two points holds the noise of both. */
    deviation = bound_untrusted(&window, deviation / G_SQRT2);
    bool needs_runs = window.all.count < 2 * FEWEST_TO_TRUST && window.repeats == 0;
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

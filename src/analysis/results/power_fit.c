#include "analysis/results/power_fit.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* At the smaller sizes, terms of a lower order would hide the exponent. */
enum { MOST_POINTS = 4, MOST_HUNDREDTHS = 600 };

/* Reading a longer number costs this much. */
#define FLAT_DIFFERENCE 1000
#define FLAT_SHARE 0.001
#define MOST_ERROR 0.2

static int compare_sizes(const void *left, const void *right)
{
    double a = ((const FitPoint *)left)->size;
    double b = ((const FitPoint *)right)->size;
    return (a > b) - (a < b);
}

/* The mean square of the relative errors, with the best factor and the best start-up that is not
 * below 0. */
static double error_of(const FitPoint *points, size_t count, double exponent)
{
    double ones[MOST_POINTS], powers[MOST_POINTS];
    double one = 0, power = 0, one_one = 0, one_power = 0, power_power = 0;
    for (size_t i = 0; i < count; i++) {
        one += ones[i] = points[0].cost / points[i].cost;
        power += powers[i] = ones[i] * pow(points[i].size / points[0].size, exponent);
        one_one += ones[i] * ones[i];
        one_power += ones[i] * powers[i];
        power_power += powers[i] * powers[i];
    }
    double startup = fmax(0, (one * power_power - power * one_power) /
                                 (one_one * power_power - one_power * one_power));
    double factor = fmax(0, (power - startup * one_power) / power_power);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pow(startup * ones[i] + factor * powers[i] - 1, 2);
    return sum / (double)count;
}

double power_fit(FitPoint *points, size_t count)
{
    qsort(points, count, sizeof *points, compare_sizes);
    if (count > MOST_POINTS) {
        points += count - MOST_POINTS;
        count = MOST_POINTS;
    }
    double lowest = HUGE_VAL, highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = fmin(lowest, points[i].cost);
        highest = fmax(highest, points[i].cost);
    }
    if (count < 3)
        return (double)NAN;
    if (highest - lowest < fmax(FLAT_DIFFERENCE, FLAT_SHARE * lowest))
        return 0;
    int best = 0;
    double least = HUGE_VAL;
    for (int hundredths = 1; hundredths <= MOST_HUNDREDTHS; hundredths++) {
        double error = error_of(points, count, hundredths / 100.0);
        if (error < least) {
            least = error;
            best = hundredths;
        }
    }
    bool fits = best < MOST_HUNDREDTHS && points[count - 1].cost == highest &&
                sqrt(least) < MOST_ERROR * (1 - lowest / highest);
    return fits ? best / 100.0 : (double)NAN;
}

#include "analysis/results/shift.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { MEAN_LIMIT = SHIFT_VALUE_LIMIT * (SHIFT_VALUE_LIMIT + 1) / 2 };

static int compare_reals(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* How many of the lowest sums of signed ranks have, together, a chance of at most `risk`. */
static size_t count_unlikely_sums(size_t count, double risk)
{
    double chances[MEAN_LIMIT + 1] = {1};
    for (size_t rank = 1; rank <= count; rank++)
        for (size_t sum = rank * (rank + 1) / 2 + 1; sum-- > 0;)
            chances[sum] = (chances[sum] + (sum >= rank ? chances[sum - rank] : 0)) / 2;
    size_t sums = 0;
    for (double chance = chances[0]; chance <= risk;)
        chance += chances[++sums];
    return sums;
}

Interval shift_estimate(const double *values, size_t count, double risk)
{
    g_assert(count > 0 && count <= SHIFT_VALUE_LIMIT && risk <= 0.5);
    double means[MEAN_LIMIT];
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j < count; j++)
            means[size++] = (values[i] + values[j]) / 2;
    qsort(means, size, sizeof *means, compare_reals);
    size_t outer = count_unlikely_sums(count, risk);
    return (Interval){(means[(size - 1) / 2] + means[size / 2]) / 2,
                      outer > 0 ? means[outer - 1] : -HUGE_VAL,
                      outer > 0 ? means[size - outer] : HUGE_VAL};
}

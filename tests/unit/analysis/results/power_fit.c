#include "support.h"

#include "analysis/results/power_fit.h"

#include <math.h>

Test(power_fit, finds_the_exponent_behind_any_start_up)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        double exponent = g_rand_int_range(random, 50, 300) / 100.0;
        double startup = g_rand_double_range(random, 0, 1e5);
        FitPoint points[] = {{1000, 0}, {10, 0}, {200, 0}};
        for (size_t i = 0; i < 3; i++)
            points[i].cost = startup + 500 * pow(points[i].size, exponent);
        cr_assert_float_eq(power_fit(points, 3), exponent, 0.011);
    }
}

Test(power_fit, gives_none_where_the_points_do_not_tell)
{
    cr_assert(isnan(power_fit((FitPoint[]){{10, 900}, {20, 1800}}, 2)));
    cr_assert(isnan(power_fit((FitPoint[]){{10, 900}, {20, 5000}, {30, 1000}}, 3)));
    cr_assert_eq(power_fit((FitPoint[]){{10, 900}, {20, 900}, {30, 900}}, 3), 0);
}

/* Reports a framework that benchcli has not taken charge of, and that would loop by the clock. */
#pragma once

#include "engine/core/core.h"

bool calibration_has_argument(const char *wanted);

/* The value of the program's last argument of this name, which has one dash; or NULL. */
const char *calibration_find_argument(const char *option);

/* The option sets a time, or a number of iterations, as in 100x. */
void calibration_report_unless_fixed(const char *time_option);

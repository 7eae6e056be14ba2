/* The last step of a bisection: times each commit that the clock accuses beside the one before it.
 */
#pragma once

#include "workflow/bisection.h"

/* False after an error or an interrupt. */
bool time_culprits(Bisection *bisection, GError **error);

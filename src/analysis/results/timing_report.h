/* The table `times`, and the lines that say what the counts and the clock have each found. */
#pragma once

#include "analysis/results/compare.h"

/* `timings` may be NULL. */
void timings_add_data(const Timings *timings, Report *report);

/* Adds "instructions +12%, but 31% faster (27 to 35%)" for each timed benchmark that has changed.
 */
void comparison_add_witness_notes(const Comparison *comparison, Report *report);

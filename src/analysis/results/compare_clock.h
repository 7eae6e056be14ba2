/* Gives the clock its say in a comparison. */
#pragma once

#include "analysis/results/compare_samples.h"

/* Once the counts of an outcome are judged: adds a slowdown, and clears what the clock can. */
void clock_judge(Comparer *comparer, Outcome *outcome);

/* The causes of a change in time_us that the clock has found. */
GArray *clock_find_causes(const Comparer *comparer, const Outcome *outcome, CauseQuery of_counts);

/* Whether the times of two sets of runs that were not made in turn differ beyond their noise. */
bool clock_tells_apart(const Results *before, const Results *after, MetricId id);

/* What the counts alone hold against an outcome: what the clock may clear, and what it may not. */
enum { ACCUSED_OF_WORK = 1, ACCUSED_FOR_GOOD = 2 };
typedef unsigned Accusations;

Accusations outcome_accusations(const Outcome *outcome);

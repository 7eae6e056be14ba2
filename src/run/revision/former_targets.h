/* Pairs the work tree's benchmarks with what they were at another revision. */
#pragma once

#include "run/plan/targets.h"

/*
 * `targets` are the work tree's and `own` those that the revision itself lists, both as files in
 * its built checkout. Each target is set to run its former self where it cannot run as it is, or is
 * marked as new. Those of `own` that were paired are removed.
 */
void former_targets_pair(GPtrArray *targets, GPtrArray *own, CheckoutPaths checkout);

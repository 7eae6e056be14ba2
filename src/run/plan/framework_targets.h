/* Replaces a framework's file with a target for each of its benchmarks. */
#pragma once

#include "run/plan/targets.h"

/* From an array of Target to a new one. */
GPtrArray *framework_targets_expand(const GPtrArray *targets, GError **error);

/*
 * Named counters. In a row they are packed as "a.b=1 c=-2", sorted by name, with any space, '='
 * or '%' in a name written as %XX.
 */
#pragma once

#include "base/number.h"

typedef GTree Counters; /* from name to int64_t */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counters, g_tree_unref)

Counters *counters_new(void);

/* Fails if the sum overflows. */
bool counters_add(Counters *counters, const char *name, int64_t amount);

char *counters_pack(Counters *counters);

/* Takes the first counter off packed text. The caller frees `*name`. Fails at the end. */
bool counters_take(Slice *packed, char **name, int64_t *value);

#define COUNTER_PREFIX "counters."

/* As counters_take. A counter that shares its name with a metric becomes "counters.NAME". */
bool counters_take_as_metric(Slice *packed, char **name, int64_t *value);

/* Adds packed counters to `counters`, or with NULL only checks their form. */
bool counters_unpack(const char *packed, Counters *counters);

/* Counters are whole numbers, so a statistic with a fraction is kept in thousandths, under its name
 * and this. */
#define COUNTER_THOUSANDTHS "_x1000"

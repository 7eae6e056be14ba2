/* Parses --limit, and knows how far each metric or counter may rise before that is a regression. */
#pragma once

#include "model/metric.h"
#include "model/settings.h"

typedef struct Limits Limits;

/* Starts with the defaults in metrics.def. */
Limits *limits_new(void);
void limits_free(Limits *limits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Limits, limits_free)

/*
 * Takes each `limit` setting, such as "instruction=2%", "=5000", "=2%,5000" or "=off", for one
 * benchmark. With NULL they are for all, and win over any one's own.
 */
bool limits_add(Limits *limits, const char *benchmark, const Settings *settings, GError **error);

Limit limits_find(Limits *limits, const char *benchmark, const char *metric);

/* That of time_us. By default it is no tighter than that of the instructions or cycles. */
Limit limits_find_for_clock(Limits *limits, const char *benchmark);

/* True if the user allows more instructions or cycles than the default does. */
bool limits_are_loosened(Limits *limits, const char *benchmark);

/* True if any limit is for a name that is no metric, or that counters often share with one. */
bool limits_name_a_counter(const Limits *limits);

/* Says that limits_find has been asked about all the counters of a good run of this benchmark. */
void limits_note_measured(Limits *limits, const char *benchmark);

/*
 * Fails on a limit whose name is no metric, and no counter that limits_find was asked for. A
 * suite's limit is let pass if a benchmark that has it was not measured, as that one may have the
 * counter, unless the name is nearly that of a metric.
 */
bool limits_check_used(const Limits *limits, GError **error);

/* A rise from 0 is larger than any percentage. */
bool limit_is_passed(Limit limit, int64_t before, int64_t after);

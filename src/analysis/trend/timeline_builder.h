/* Builds a timeline from a stream of rows in any order. */
#pragma once

#include "analysis/results/limits.h"
#include "base/regex.h"
#include "model/rows/timeline.h"

/* Everything in it is borrowed. */
typedef struct {
    Limits *limits;          /* a metric or counter with a limit is kept */
    const char *const *also; /* and so are these, which end in NULL */
    const Regex *filter;     /* or NULL */
} TimelineQuery;

typedef struct TimelineBuilder TimelineBuilder;

TimelineBuilder *timeline_builder_new(const TimelineQuery *query);
void timeline_builder_free(TimelineBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimelineBuilder, timeline_builder_free)

/* A ResultSink. */
bool timeline_builder_add(const Result *row, void *builder, GError **error);
/* The timeline has no changes yet. */
Timeline *timeline_builder_finish(TimelineBuilder *builder, GError **error);

/* The report page: one file that needs no network. Its tables need no script. */
#pragma once

#include "model/profile/flame_graph.h"
#include "model/rows/trend_summary.h"

#include <stdio.h>

/* What a regression's two profiles say. Either may be NULL. */
typedef struct {
    Table *lines;
    FlameGraph *flame;
} StepDetails;

typedef struct {
    const TrendSummary *summary;
    const char *title;
    const char *commit_url; /* to which a commit's id is appended, or NULL */
    StepDetails (*explain)(const Regression *regression, void *context);
    void *context;
} PageSource;

void render_html(FILE *stream, const PageSource *source);

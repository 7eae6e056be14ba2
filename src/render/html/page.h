/* What the writers of the page's parts share. */
#pragma once

#include "render/html/html.h"

#include <jansson.h>

typedef struct {
    FILE *stream;
    const PageSource *source;
    const Timeline *timeline;
    json_t *flames; /* an array: each SVG deflated, in base64 */
    size_t explained_count, flame_bytes;
} Page;

/* `text` stays text; the other two are markup. */
void page_write(const Page *page, const char *start, const char *text, const char *end);

/* The same for a value in an address. */
void page_write_parameter(const Page *page, const char *start, const char *value);

/* A link to the track's chart, with the change's two sides picked unless that is NULL. */
void page_link_chart(const Page *page, const Track *track, const TrendChange *change);

/* "+1.25%", "from 0" if it is infinite, or "" for NAN. */
NumberText page_percent(double percent);

/* Its percentage, or "+3" for a rise from 0. */
NumberText page_regression_size(const Regression *regression);

void page_write_regressions(Page *page);
void page_write_overview(const Page *page);
void page_write_data(const Page *page);

/* Its host and label, if several take turns. */
void page_write_machine(const Page *page, const Regression *regression);

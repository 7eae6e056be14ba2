/* A page that draws the misses by data: each hot struct over its lines, and the misses by size. */
#pragma once

#include "model/profile/data_summary.h"
#include "model/table/report.h"

#include <stdio.h>

#define DATA_PAGE_TITLE "Misses by data"

/* It shows the view of `report` too. */
void render_data_page(FILE *stream, const DataSummary *summary, const Report *report);

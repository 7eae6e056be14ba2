#pragma once

#include "analysis/trend/change_points.h"

/* Drops the moves that were already found when the course had at most `known` points. */
void changes_keep_new(GArray *changes, SeriesView view, size_t known);

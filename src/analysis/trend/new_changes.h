#pragma once

#include "analysis/trend/change_points.h"

/* Drops the moves that were already found when the course had at most `known` points. */
void moves_keep_new(GArray *moves, Course course, size_t known);

/* For `trend --new`: removes the changes that an earlier `trend --new` has already reported. */
#pragma once

#include "analysis/trend/change_points.h"

/* Removes the changes that were already found when the view had at most `known` points. */
void changes_keep_new(GArray *changes, SeriesView view, size_t known);

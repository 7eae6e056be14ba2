/* For `trend --new`: tells the changes that an earlier `trend --new` has reported from the rest. */
#pragma once

#include "analysis/trend/change_points.h"

/* A change is new unless it was found when the view had at most `known` points. */
void changes_mark_new(GArray *changes, SeriesView view, size_t known);

/* A script's own work is told of only for what its run and its phases do not already show. */
#pragma once

#include "model/rows/timeline.h"

/* The changes must have their fates. A track that is left with none is removed. */
void own_work_trim(Timeline *timeline);

/* Tells which regressions of a timeline were undone later, and groups them by commit. */
#pragma once

#include "model/rows/story.h"

/* The timeline has its changes and causes. The other two may be NULL. The story borrows all. */
Story *story_new(const Timeline *timeline, const Timeline *bisected, GHashTable *commit_places);

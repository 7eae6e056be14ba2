/* Tells which regressions of a timeline were undone later, and groups them by commit. */
#pragma once

#include "model/story.h"

/* The timeline has its changes and causes. The story borrows both. */
Story *story_new(const Timeline *timeline, GHashTable *commit_places);

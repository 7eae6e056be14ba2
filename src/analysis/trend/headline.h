/* The sentence at the top of a report. */
#pragma once

#include "model/rows/story.h"

char *story_make_headline(const Story *story);

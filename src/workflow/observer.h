/* How a workflow, which prints nothing, tells the user what it is doing. */
#pragma once

#include "base/slice.h"

typedef struct {
    void (*message)(const char *text);   /* an indented one goes on from the one before */
    void (*set_stage)(const char *text); /* to stand before each progress line from now on */
    void (*progress)(const char *line);  /* replaces the last one; "" removes it */
    void (*output)(Slice bytes);         /* of a build or a benchmark; called from any thread */
} Observer;

void observer_messages(const Observer *observer, const GPtrArray *messages);

/* ", 1:05 left", for work of which a part took `spent_us`; "" until that can be told. */
char *progress_time_left(int64_t spent_us, size_t done, size_t total);

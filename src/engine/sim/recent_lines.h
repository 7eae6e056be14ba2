/*
 * The lines of data that were used last, whatever their sets. Only these have slots in the first
 * level, so the use of any other line leaves translated code. Their order follows from their times,
 * and is worked out only when one must leave.
 */
#pragma once

#include "engine/sim/first_level.h"

enum { RECENT_BITS = 9, RECENT_LIMIT = 1 << RECENT_BITS };

void recent_lines_init(void);

size_t recent_lines_count(void);

/* After first_level_use_data has given the line a way or a slot. False if it was not recent. */
bool recent_lines_find(uint64_t line, WayUse use);

/* For such a line. There must be room. */
void recent_lines_add(uint64_t line, uint32_t way);

/* Removes the line that was used longest ago, and returns it. A line must be added next. */
uint64_t recent_lines_make_room(void);

/* The same, with no line to follow. */
uint64_t recent_lines_shrink(void);

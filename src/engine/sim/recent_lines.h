/*
 * The lines of data that were used last, whatever their sets. Only these have slots in the first
 * level, so the use of any other line leaves translated code. Their order follows from their times,
 * and is worked out only when some must leave.
 */
#pragma once

#include "engine/sim/reuse.h"

enum { RECENT_BITS = 9, RECENT_LIMIT = 1 << RECENT_BITS };

void recent_lines_init(void);

/* Makes their lines recent, in order. `places` are from reuse_find; it lists what they held. */
void recent_lines_add(const LineUse *uses, size_t count, uint32_t *const *places,
                      uint32_t *former_places);

/*
 * Once all uses have been given: makes room for at least two more lines, among at most `limit`.
 * Returns for how many there is room.
 */
size_t recent_lines_make_room(size_t limit);

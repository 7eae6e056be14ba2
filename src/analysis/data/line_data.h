/* Splits the misses of source lines by the data that they touch. */
#pragma once

#include "model/profile/data_summary.h"

typedef struct LineData LineData;

/* NULL for a profile with no misses by data. */
LineData *line_data_new(const Profile *profile);
void line_data_free(LineData *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineData, line_data_free)

/* An array of DataRow, with the most misses first; or NULL. `lines` may be NULL. */
const GArray *line_data_find(const LineData *lines, StringId file, uint32_t line);

/* Compares the misses by data of two profiles. Data is paired by its name, as lines move. */
#pragma once

#include "model/profile/profile.h"
#include "model/side.h"
#include "model/table/report.h"

/* Adds the table data, and its view, if both have misses by data. */
void data_changes_report(const Profile *const profiles[SIDE_COUNT], size_t limit, Report *report);

/* For g_free: the data behind a rise in the misses of this phase, or NULL if none stands out. */
char *data_changes_explain(const Profile *const profiles[SIDE_COUNT], const char *phase);

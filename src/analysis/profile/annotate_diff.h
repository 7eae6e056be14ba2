/* The tables of `benchcli annotate --diff`: what changed between two profiles, by source line. */
#pragma once

#include "analysis/profile/annotate.h"
#include "analysis/profile/line_changes.h"
#include "analysis/profile/line_map.h"

bool annotate_diff_report(const LineMap *map, const AnnotateQuery *query, Report *report,
                          GError **error);

/* The few lines that changed most, or NULL if there are none. */
Table *annotate_diff_brief(const LineMap *map, LineQuery query);

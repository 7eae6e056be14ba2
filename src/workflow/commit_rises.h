/* Divides each rise of a benchmark among the stretches between the commits that were measured. */
#pragma once

#include "workflow/commit_search.h"

void rise_free(void *data);

/* From the comparison of the two ends. */
void rises_list(CommitSearch *search, const Comparison *ends);

/* Brings their stretches up to date with the findings. */
bool rises_divide(CommitSearch *search, const SearchRules *rules, GError **error);

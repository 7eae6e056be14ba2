/* Divides each rise of a benchmark among the stretches between the commits that were measured. */
#pragma once

#include "workflow/commit_search.h"

void rise_free(void *data);

/* True for its own count, and for two counts of the processor. */
bool rise_is_like(const Rise *rise, const char *metric);

/* From the comparison of the two ends. */
void rises_list(CommitSearch *search, const Comparison *ends);

/* Brings their stretches up to date with the findings. */
bool rises_divide(CommitSearch *search, const SearchRules *rules, GError **error);

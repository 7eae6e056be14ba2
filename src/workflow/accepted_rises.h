/* For `check`: how much of a regression is made by the commits that accept it. */
#pragma once

#include "workflow/revision_pair.h"

/*
 * Measures each commit between the two sides that accepts one of their regressions, beside its
 * parent, unless it is all that there is between them. NULL after an error or an interrupt.
 */
CommitSource *accepted_rises_new(const RevisionPair *pair, GError **error);
void accepted_rises_free(CommitSource *source);

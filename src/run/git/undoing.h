/* Finds the later commits that may have taken a commit's change back. */
#pragma once

#include "run/git/commits.h"

/*
 * The ids of those up to `last`, along the first parent, that remove lines which the commit added
 * or restore lines which it removed. At most `most`, with the most such lines first. For
 * g_strfreev.
 */
char **undoing_list_commits(const char *tree, const Commit *commit, const Commit *last,
                            size_t most);

/* Notices when any process opens a file of the work tree that differs from a revision's. */
#pragma once

#include "run/git/overlay.h"

typedef struct TreeWatch TreeWatch;

/* It leaves out the files of `overlay`, as the revision has those too. */
TreeWatch *tree_watch_start(const char *tree, const char *commit, Overlay *overlay);

/* Frees the watch. Returns the set of those paths that were opened. */
GHashTable *tree_watch_finish(TreeWatch *watch);

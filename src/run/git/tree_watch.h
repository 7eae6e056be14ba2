/* Notices when any process opens a tracked file of the work tree that differs from a checkout's. */
#pragma once

#include "run/process/work_tree.h"

#include <glib.h>

/* A file that only the work tree has does not differ if git ignores it. */
bool tree_file_differs(CheckoutPaths checkout, const char *path);

typedef struct TreeWatch TreeWatch;

TreeWatch *tree_watch_start(CheckoutPaths checkout);

/* Frees the watch. Returns the set of those paths that were opened. */
GHashTable *tree_watch_finish(TreeWatch *watch);

/*
 * Says that `step` reads the work tree, if one file was opened during each of two tries: an editor
 * would hardly do that. Otherwise NULL, as when a set is NULL.
 */
char *tree_watch_find_fault(const char *step, GHashTable *first, GHashTable *second);

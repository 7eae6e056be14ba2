/* Changes between the real path of the work tree and the fixed one at which the engine shows it. */
#pragma once

#include <stdbool.h>

bool path_is_within(const char *path, const char *folder);

/*
 * `text` with the fixed path wherever the tree's starts it or follows one of "=:,", as in an option
 * or a list of folders. `tree` may be NULL, for no change.
 */
char *work_tree_fix_paths(const char *tree, const char *text);

/* The same for any two folders, and also after a space or a quote, as in a shell command. */
char *work_tree_move_paths(const char *from, const char *to, const char *text);

/* `text` with real paths for the fixed ones, for the user to read. */
char *work_tree_restore_paths(const char *tree, const char *text);

/* Changes between the paths of the user's work tree and those of a checkout that stands for it. */
#pragma once

#include <stdbool.h>

/* Both are NULL for a benchmark that runs where the user has it. */
typedef struct {
    const char *work_tree, *folder;
} CheckoutPaths;

bool path_is_within(const char *path, const char *folder);

/*
 * `text` with the checkout's path wherever the work tree's starts it or follows a separator, as in
 * an option, a list of folders or a shell command.
 */
char *checkout_paths_move(CheckoutPaths checkout, const char *text);

/* `text` with the work tree's path for the checkout's, for the user to read. */
char *checkout_paths_restore(CheckoutPaths checkout, const char *text);

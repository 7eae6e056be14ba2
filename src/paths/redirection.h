/*
 * Finds out whether a path leads into the user's work tree, and where it leads in the checkout that
 * stands for that tree. It uses no libc, so that the engine and the supervisor can both have it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { REDIRECTION_PATH_SIZE = 4096 };

/* Its paths are absolute, and have no links in them. */
typedef struct {
    const char *work_tree, *checkout;
    const char *const *shared; /* what every revision uses where it is; ends in NULL */
    /* Fills in a link's target, and returns its length. 0 if it is no link. */
    size_t (*read_link)(const char *path, char target[REDIRECTION_PATH_SIZE]);
} Redirection;

/*
 * `resolved` has the folder that a relative `path` starts from. Returns true if the way leads
 * through the work tree, and then `resolved` has the path to use instead, or "" if that is too
 * long.
 */
bool redirection_resolve(const Redirection *redirection, const char *path, bool follows_last_link,
                         char resolved[REDIRECTION_PATH_SIZE]);

/* Runs the git command, which honours the user's own configuration and filters. */
#pragma once

#include "base/error.h"

/* What it prints, without white space at its ends. If it fails, the error has its first line. */
char *git_ask(const char *folder, const char *const *words, GError **error);

/* The entries that a command with -z prints. */
char **git_ask_list(const char *folder, const char *const *words, GError **error);

/* The same, with this index file in place of the repository's own. */
char **git_ask_with_index(const char *folder, const char *index, const char *const *words,
                          GError **error);

bool git_ignores(const char *folder, const char *path);

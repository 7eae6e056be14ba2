/* Short helper commands, such as `git status` and `php --version`. */
#pragma once

#include <glib.h>

/*
 * What the command prints, without white space at its ends, or NULL if it fails. A NULL
 * `environment` or `folder` is benchcli's own. `complaint` may be NULL, or else gets its stderr.
 */
char *helper_command_output(const char *const *words, char **environment, const char *folder,
                            char **complaint);

/*
 * Writes the files of a commit and of its submodules into a folder, changing only those that
 * differ. Nothing is written to the user's repository, so nothing can be left behind there.
 */
#pragma once

#include "base/error.h"

/* The folder gets a repository of its own, in which git describe works. */
bool git_export(const char *tree, const char *commit, const char *folder, GError **error);

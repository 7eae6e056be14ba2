/* Asks git which files of a revision have another name in the work tree. */
#pragma once

#include "base/error.h"

/*
 * `paths` are files of `tree` that the revision in `checkout` lacks. The table leads from some of
 * them to their earlier paths. All are from the top. Nothing is written to the user's repository.
 */
GHashTable *renames_find(const char *tree, const char *checkout, const GPtrArray *paths);

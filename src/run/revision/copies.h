/* The files of the work tree that every revision gets, and which of them would mislead. */
#pragma once

#include "run/git/overlay.h"
#include "run/process/work_tree.h"

/*
 * From the setting `copy` of an array of Target, and any virtualenv on PATH. With
 * `takes_new_scripts`, also their scripts that git neither tracks nor ignores.
 */
Overlay *copies_list(const char *tree, const GPtrArray *files, bool takes_new_scripts,
                     GError **error);

/* From each lock file that could stand beside a copied folder of packages, to that folder. */
GHashTable *copies_list_locks(Overlay *copies);

/* A message if copied packages are not those of the checkout's lock file; or NULL. */
char *copies_check_locks(GHashTable *locks, CheckoutPaths checkout);

/* Tells whether two runs have used the same files of their checkouts. */
#pragma once

#include <glib.h>

/* A hash of the names and contents of the regular files in `checkout` among a set of paths. */
char *used_files_digest(GHashTable *paths, const char *checkout);

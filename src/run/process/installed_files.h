/* benchcli's own files: its other programs, and the shared objects that it loads into a benchmark.
 */
#pragma once

#include "base/error.h"

/* Looks beside the running program, as in a build folder, and then where it is installed. */
char *installed_file_find(const char *name, GError **error);

/* Folders in which benchcli keeps files of its own between runs. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* True if it is the user's, and nobody else can write to it. */
bool file_is_private(const struct stat *status);

/* Makes BASE/benchcli/NAME. NULL if there is no such folder that only the user can write to. */
char *private_folder_prepare(const char *base, const char *name);

/* The same under $TMPDIR, for what a read-only home must not prevent. */
char *private_folder_prepare_temporary(const char *name);

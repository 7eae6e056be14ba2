/* The rows of the last base, which let a `check` that finds the same counts leave the base out. */
#pragma once

#include "model/rows/result.h"
#include "run/revision/project.h"

/* The file for this commit in this checkout, the targets and their settings, and the lock files as
 * they are. */
char *remembered_path(const Project *project, Revision base);

/* NULL unless the file has these very rows, with every count equal. */
Results *remembered_read_if_equal(const char *path, const Results *rows);

/* `digest` is of the files that the benchmarks have used. NULL is equal to none. */
bool remembered_has_files(const char *path, const char *digest);

/* In place of any that were remembered before. */
bool remembered_write(const char *path, const Results *rows, const char *digest, GError **error);

/* What was in a checkout before any benchmark ran, so that the next revision gets nothing else. */
#pragma once

#include "base/error.h"

/* From each path to its file_fingerprint, or to "" for a folder. */
typedef GHashTable BuiltFiles;

/* Without `has_build`, every fingerprint is "". */
BuiltFiles *built_files_list(const char *folder, bool has_build);

/* Removes what benchmarks have added. False if they have changed or removed what a build made. */
bool built_files_restore(BuiltFiles *built, const char *folder);

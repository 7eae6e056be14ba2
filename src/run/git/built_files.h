/*
 * What was in a checkout after its last build. It says whether the next build may be incremental:
 * make, for one, does not notice new flags, a deleted source, or an output that was written to.
 */
#pragma once

#include "base/error.h"

/* From each path to its file_fingerprint, or to "" for a folder. */
typedef GHashTable BuiltFiles;

/* Without `has_build`, every fingerprint is "". */
BuiltFiles *built_files_list(const char *folder, bool has_build);

/* Removes what benchmarks have added. False if they have changed or removed what a build made. */
bool built_files_restore(BuiltFiles *built, const char *folder);

/*
 * True if a build can be trusted to notice every change that the folder has had since.
 * `is_package_manager` says that the build is only a command such as cargo, which follows its own
 * inputs.
 */
bool built_files_allow_update(BuiltFiles *built, const char *folder, bool is_package_manager);

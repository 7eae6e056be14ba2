/*
 * Shows the work tree and the home folder at fixed paths, since programs do work for each byte of
 * their paths. The process stays in its real folder: only the paths in system calls are changed.
 */
#pragma once

#include "engine/core.h"

/* False if this run shows real paths. */
bool fixed_paths_are_used(void);

/* Fills `real` and returns true if `path`, as seen from the descriptor `folder`, is a fixed one. */
bool fixed_paths_to_real(int folder, const char *path, char real[VKI_PATH_MAX]);

/* Fills `fixed` and returns true if `real` is in the work tree. */
bool fixed_paths_from_real(const char *real, char fixed[VKI_PATH_MAX]);

/* Changes the paths that a system call has returned. */
void fixed_paths_after_system_call(ThreadId thread, UInt number, const UWord *arguments,
                                   SysRes result);

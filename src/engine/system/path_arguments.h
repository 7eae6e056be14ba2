/*
 * Changes the paths in system calls, so that what leads into the work tree goes to the checkout of
 * the revision that is measured. That covers valgrind's own calls too, as when it loads the
 * program.
 */
#pragma once

#include "engine/core/core.h"

void path_arguments_init(void);

/* The index of the first path of a call that takes one. */
size_t path_arguments_first(UInt number);

/* The path that the call opens, with the flags in the next argument; or 0. */
Addr path_arguments_opened(const SystemCall *call);

/* For a call that takes a path: whether it follows a link at the end of that. */
bool path_arguments_follows_link(UInt number, const UWord *arguments);

/* Fills `real` and returns true if `path`, from the descriptor `folder`, goes to the checkout. */
bool path_arguments_redirect(int folder, const char *path, bool follows_link,
                             char real[VKI_PATH_MAX]);

/* Before any system call. `substitute` is a path to open in place of the program's, or NULL. */
void path_arguments_prepare(const SystemCall *call, const char *substitute);

/* These two tell benchcli which of the checkout's files the program uses, and by which way. */
void path_arguments_start_program(void);
void path_arguments_after_system_call(const SystemCall *call);

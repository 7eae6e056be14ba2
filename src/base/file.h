/* Descriptors, paths and scratch folders. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

#include <sys/types.h>

/* A descriptor, or -1. With g_auto it is closed at the end of its scope. */
typedef int Descriptor;
void descriptor_close(Descriptor *descriptor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Descriptor, descriptor_close)

/* Up to `size` bytes; fewer at the end of the file, and none after a failure. */
GString *descriptor_read_at(Descriptor descriptor, off_t offset, size_t size);

/* Sets errno on failure. */
bool descriptor_write_all(Descriptor descriptor, Slice bytes);

/*
 * An absolute path with its folder resolved and its last part as given. Following a last link
 * would lose a virtualenv, or the name by which a multi-call program knows what to be.
 */
char *path_resolve_folder(const char *path);

/* `path` as seen from the folder `base`. */
char *path_relative_to(const char *path, const char *base);

bool path_is_same_file(const char *first, const char *second);

/* Makes a folder in $TMPDIR that only the user can enter. */
char *scratch_folder_new(GError **error);

/* Removes the folder and the files in it. */
void scratch_folder_remove(const char *folder);

/* Writes a file so that readers see the old one or the whole new one, never a part. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

#include <stdio.h>

typedef struct Output Output;

/* "-" is standard output, and a name that ends in ".gz" is compressed. */
Output *output_open(const char *path, GError **error);

/*
 * Fails if the file at `path` holds something that `recognises` does not, so that a mistyped name
 * destroys nothing. `kind` says what it should be, as in "a profile".
 */
bool output_may_replace(const char *path, bool (*recognises)(Slice start), const char *kind,
                        GError **error);

/* Drops what was written, unless it was committed. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

FILE *output_stream(const Output *output);

/* For a library that wants to open the file itself. */
const char *output_draft_path(const Output *output);

/* Puts the file in place. It keeps the mode of the one it replaces, and a symlink stays one. */
bool output_commit(Output *output, GError **error);

/* Puts the file in place as STEM + SUFFIX, or STEM-2 + SUFFIX and so on, and returns its path. */
char *output_commit_as_new(Output *output, const char *stem, const char *suffix, GError **error);

/* The source files that a profile names, read when they are first asked for. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Sources Sources;

/* Borrows `folders`, the -I options. `profile_time` is 0 if it is not known. */
Sources *sources_new(char *const *folders, int64_t profile_time);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* Whether it can be found. This reads nothing, and makes no notice. */
bool sources_has(Sources *sources, const char *file);

/* The file's lines with tabs expanded, or NULL. */
const GPtrArray *sources_find(Sources *sources, const char *file, uint32_t line_needed);

/* About files that were missing, or that do not seem to be the ones that were profiled. */
const GPtrArray *sources_notices(const Sources *sources);

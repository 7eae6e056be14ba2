/* The --rename rules of a diff. */
#pragma once

#include "base/regex.h"

/* As in sed's s/PATTERN/REPLACEMENT/g. */
typedef struct {
    Regex *pattern;
    char *replacement;
    bool every;
} Rename;

/* Reads "s/A/B/", with any delimiter, and perhaps the flags g and i. */
Rename *rename_parse(const char *text, GError **error);
void rename_free(void *rename);

/* Applies each Rename in turn. `renames` may be NULL. */
char *renames_apply(const GPtrArray *renames, const char *original, GError **error);

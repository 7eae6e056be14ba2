/* The column `revision`: "g" and the start of a git commit, so that no spreadsheet takes it for a
 * number. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { REVISION_DIGITS = 12 };

char *revision_of_commit(const char *commit, bool is_dirty);

/* True for such a revision, dirty or not, and false for other text that the user gave. */
bool revision_is_commit(const char *revision);

bool revision_is_dirty(const char *revision);

/* As git takes it: without the "g". */
const char *revision_for_people(const char *revision);

/* That, with the start of the subject, which may be "": 1a2b3c4d5e6f "Cache the totals" */
char *revision_describe(const char *revision, const char *subject);

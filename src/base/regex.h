/* PCRE2 on bytes. A compiled pattern may be shared between threads. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

enum { REGEX_GROUP_LIMIT = 12 };

typedef struct Regex Regex;

/* Group 0 is the whole match. A group that took no part has a NULL start. */
typedef struct {
    Slice groups[REGEX_GROUP_LIMIT];
} RegexMatch;

typedef enum { REGEX_NOT_FOUND, REGEX_FOUND, REGEX_GAVE_UP } RegexOutcome;

/* In a user's pattern, ^ and $ match at every line, whatever its line end. */
Regex *regex_new(const char *pattern, GError **error);
void regex_free(Regex *regex);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Regex, regex_free)

const char *regex_pattern(const Regex *regex);

/* Searches from `offset` on. `match` may be NULL. */
RegexOutcome regex_search(const Regex *regex, Slice subject, size_t offset, RegexMatch *match);

/* For a --filter, which may be NULL. A name is never dropped just because the search gave up. */
bool regex_filter_keeps(const Regex *filter, const char *name);

/* Says that a search ended in REGEX_GAVE_UP. Returns false. */
bool regex_set_gave_up(const Regex *regex, GError **error);

/* Returns `subject` with the first or every match replaced; $1 names a group. */
char *regex_replace(const Regex *regex, const char *subject, const char *replacement, bool every,
                    GError **error);

/* One of benchcli's own patterns, compiled at its first use and kept. */
typedef struct {
    const char *pattern;
    Regex *compiled;
} FixedRegex;

bool regex_matches(FixedRegex *fixed, Slice subject, RegexMatch *match);

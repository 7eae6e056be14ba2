/*
 * The tables of `benchcli annotate`: a profile's most expensive source lines, with the lines around
 * them.
 */
#pragma once

#include "base/error.h"
#include "base/regex.h"
#include "model/profile/profile.h"
#include "model/table/report.h"

typedef struct {
    char **events; /* to sort by the first; may be empty */
    size_t limit;
    uint32_t context;
    const Regex *match; /* for the function or the file, or NULL */
    bool (*has_source)(const char *file, void *context);
    /* The file's lines, or NULL if it cannot be found. They must outlive the call. */
    const GPtrArray *(*find_source)(const char *file, uint32_t line_needed, void *context);
    void *source_context;
} AnnotateQuery;

/* The profile needs PROFILE_LINES. */
bool annotate_report(const Profile *profile, const AnnotateQuery *query, Report *report,
                     GError **error);

/* Sets `*matches`. Fails if the pattern gives up. */
bool annotate_matches(const AnnotateQuery *query, const char *function, const char *file,
                      bool *matches, GError **error);

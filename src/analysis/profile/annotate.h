/*
 * The tables of `benchcli annotate`: a profile's most expensive source lines, with the lines around
 * them.
 */
#pragma once

#include "base/error.h"
#include "model/profile.h"
#include "model/report.h"

typedef struct {
    char **events; /* to sort by the first; may be empty */
    size_t limit;
    uint32_t context;
    /* The file's lines, or NULL if it cannot be found. They must outlive the call. */
    const GPtrArray *(*find_source)(const char *file, uint32_t line_needed, void *context);
    void *source_context;
} AnnotateQuery;

/* The profile needs PROFILE_LINES. */
bool annotate_report(const Profile *profile, const AnnotateQuery *query, Report *report,
                     GError **error);

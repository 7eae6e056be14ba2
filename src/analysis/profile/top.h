/* The tables of `benchcli top`: the most expensive functions, files or objects of a profile. */
#pragma once

#include "analysis/profile/grouping.h"
#include "base/regex.h"
#include "model/table/report.h"

enum { TOP_USUAL_LIMIT = 20 };

typedef enum { TOP_SELF, TOP_INCLUSIVE, TOP_CALLERS, TOP_CALLEES } TopMode;

typedef struct {
    TopMode mode;        /* all but TOP_SELF need PROFILE_CALLS */
    const char *subject; /* whose callers or callees */
    GroupBy by;
    char **events; /* to sort by the first; may be empty */
    Regex *match;  /* or NULL */
    size_t limit;
} TopQuery;

bool top_report(Profile *profile, const TopQuery *query, Report *report, GError **error);

/* Fails if the tool that made the profile records no calls. */
bool top_check_calls(const Profile *profile, GError **error);

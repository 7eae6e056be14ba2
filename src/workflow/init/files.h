/* The text of the files that `init` writes. */
#pragma once

#include "workflow/init/survey.h"

char *suite_text(const Survey *survey);

typedef struct {
    char *path; /* from the top of the work tree */
    char *text;
    const char *to_do; /* what is left to the user, or NULL */
    bool has_address;  /* or else the text has ADDRESS_PLACEHOLDER */
} CiFile;

#define ADDRESS_PLACEHOLDER "OWNER/benchcli"

void ci_file_clear(CiFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CiFile, ci_file_clear)

/*
 * For GitLab if the project has a .gitlab-ci.yml or its remote says so, and otherwise for GitHub.
 * `action` is the path of benchcli's repository there, or NULL for the one that this was built
 * from.
 */
CiFile ci_file_make(const Survey *survey, const char *action);

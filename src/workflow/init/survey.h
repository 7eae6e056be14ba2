/* What `init` finds in the working folder: sections for a suite, and what a CI job needs for them.
 */
#pragma once

#include "base/regex.h"
#include "model/settings.h"
#include "run/process/interrupt.h"

typedef struct {
    char *name;
    const char *what; /* as in "phpbench" */
    Settings *settings;
} Proposal;

/* What a CI job needs for one language. */
typedef struct {
    const char *github_step; /* YAML, or NULL if GitHub's runners have it */
    const char *image;       /* or NULL */
    const char *packages;    /* Debian's, for a job in another image */
} Toolchain;

typedef struct {
    char *tree;
    char *prefix;     /* from the top of the tree to the working folder: "" or "folder/" */
    GPtrArray *files; /* the project's own, from the working folder */
    GHashTable *file_set;
    GPtrArray *proposals; /* of Proposal */
    GPtrArray *toolchains;
    GPtrArray *packages; /* Debian's, which every job needs */
    GPtrArray *setup;    /* commands that a job runs before the check */
    GPtrArray *notes;
    Interrupt *interrupt;
    char *scratch; /* holds the copy of the project, if one was made */
} Survey;

Survey *survey_new(Interrupt *interrupt, GError **error);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

bool survey_has_file(const Survey *survey, const char *path);

/* The paths that match; they are the survey's. */
GPtrArray *survey_list(const Survey *survey, FixedRegex *pattern);

bool survey_has_proposed(const Survey *survey, const char *name);

/* The section gets another name if that one is taken. `what` is its framework, or NULL. */
Settings *survey_propose(Survey *survey, const char *name, const char *what,
                         const Toolchain *toolchain);
void proposal_set(Settings *settings, SettingKey key, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For the survey's lists of text, which have each text once. */
void texts_add(GPtrArray *texts, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A copy of the working folder, since even asking a build tool may write to the project. */
char *survey_copy(Survey *survey, GError **error);

/* Runs a shell command. Returns what it prints, or NULL after an interrupt or an error of ours. */
char *survey_ask(const Survey *survey, const char *command, const char *folder, bool *has_failed,
                 GError **error);

/* A file's text, or "" if it cannot be read. */
char *file_text(const char *path);
bool file_matches(const char *path, FixedRegex *pattern);

/* The first group of each match. */
GPtrArray *text_find_all(const char *text, const char *pattern);

/* Whether a folder or file on the path is named as in "bench", "benchmarks" or "parse_bench.c". */
bool path_speaks_of_benchmarks(const char *path);

/* True if a suite, a shell and YAML would each take it as it is, given quotes for its spaces. */
bool name_is_plain(const char *name);

/* As one word of a shell command. */
char *word_quote(const char *word);

/* Finds commits by the names that users give them. `tree` is any folder of a work tree. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    char *id;
    char *revision; /* as in a row */
    char *subject, *author;
    char *parent, *merged; /* its first and its second; each may be NULL */
    char **accepted;       /* the patterns of its trailers */
    int64_t time;
} Commit;

void commit_free(Commit *commit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Commit, commit_free)

/* Takes what git does, a row's revision, and a branch that only `origin` has. */
Commit *commit_find(const char *tree, const char *name, GError **error);

/* The name of the branch that pull requests go to. */
char *commits_default_branch(const char *tree, GError **error);

/* Where HEAD left the branch. */
Commit *commit_find_merge_base(const char *tree, const char *branch, GError **error);

/* An array of Commit: those of a range such as A..B along the first parent, oldest first. */
GPtrArray *commits_list(const char *tree, const char *range, GError **error);

/* The same for git's own names, such as "B" and "^A". NULL if it fails. */
GPtrArray *commits_walk(const char *tree, bool follows_merges, const char *const *names);

/*
 * An array of Commit with each that has a trailer, and lies between any of `older` and any of
 * `newer`; it may have more. It is quickest if `older` has the newest first. NULL if it fails.
 */
GPtrArray *commits_list_accepting(const char *tree, char *const *older, char *const *newer);

/* `problem` gets what is wrong with a pattern, for g_free; it may be NULL. */
bool commit_accepts(const Commit *commit, const char *benchmark, char **problem);

/* From the revision of each of the latest commits along the first parent to its place: 1 for
 * `newest`. */
GHashTable *commits_count_back(const char *tree, const char *newest);

/* Fails unless `older` is an ancestor of `newer`. */
bool commits_check_order(const char *tree, const Commit *older, const Commit *newer,
                         GError **error);

/* The revisions of the commit and its ancestors, newest first; or of its descendants on any branch.
 */
char **commit_list_ancestors(const char *tree, const Commit *commit, GError **error);
char **commit_list_descendants(const char *tree, const Commit *commit, GError **error);

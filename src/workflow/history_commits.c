#include "workflow/history_commits.h"

#include "model/rows/revision.h"
#include "run/git/commits.h"

/* After so many ranges that no repository has, it is taken to have none. */
enum { MOST_TRIES = 3 };

typedef struct {
    CommitSource source;
    char *folder;     /* of the history */
    const char *tree; /* that or the working folder, once it has answered; or NULL */
    size_t failures;
    GHashTable *ranges; /* from "B ^A" to an array of Commit */
    GStringChunk *strings;
} HistoryCommits;

static GPtrArray *ask(HistoryCommits *history, const char *const *names)
{
    for (const char *const *tree = history->tree ? NAMES(history->tree)
                                                 : NAMES(history->folder, ".");
         *tree; tree++) {
        GPtrArray *commits = history->tree || history->failures < MOST_TRIES
                                 ? commits_walk(*tree, true, names)
                                 : NULL;
        if (commits) {
            history->tree = *tree;
            return commits;
        }
    }
    history->failures++;
    return g_ptr_array_new();
}

static const GPtrArray *find_range(HistoryCommits *history, const char *const revisions[SIDE_COUNT])
{
    static const GPtrArray none = {NULL, 0};
    if (!revision_is_commit(revisions[SIDE_BEFORE]) || !revision_is_commit(revisions[SIDE_AFTER]))
        return &none;
    g_autofree char *later = g_strndup(revision_for_people(revisions[SIDE_AFTER]), REVISION_DIGITS);
    g_autofree char *earlier =
        g_strdup_printf("^%.*s", REVISION_DIGITS, revision_for_people(revisions[SIDE_BEFORE]));
    g_autofree char *key = g_strconcat(later, " ", earlier, NULL);
    GPtrArray *commits = g_hash_table_lookup(history->ranges, key);
    if (!commits)
        g_hash_table_insert(history->ranges, g_steal_pointer(&key),
                            commits = ask(history, NAMES(later, earlier)));
    return commits;
}

static Acceptance find_acceptance(const AcceptQuery *query, void *context)
{
    const GPtrArray *commits = find_range(context, query->revisions);
    Acceptance found = {NULL, NO_NUMBER, 0};
    for (size_t i = 0; i < commits->len; i++) {
        const Commit *commit = commits->pdata[i];
        bool accepts = commit_accepts(commit, query->benchmark, NULL);
        found.revision = accepts ? commit->revision : found.revision;
        found.other_commits += !accepts && !commit->merged;
    }
    /* An uncommitted change comes after all of them. */
    return revision_is_dirty(query->revisions[SIDE_AFTER]) ? (Acceptance){NULL, NO_NUMBER, 0}
                                                           : found;
}

static const char *find_parent(const char *const revisions[SIDE_COUNT], const char *revision,
                               void *context)
{
    HistoryCommits *history = context;
    const GPtrArray *commits = find_range(history, revisions);
    for (size_t i = 0; i < commits->len; i++) {
        const Commit *commit = commits->pdata[i];
        g_autofree char *parent = commit->parent && strcmp(commit->revision, revision) == 0
                                      ? revision_of_commit(commit->parent, false)
                                      : NULL;
        if (parent)
            return g_string_chunk_insert_const(history->strings, parent);
    }
    return NULL;
}

CommitSource *history_commits_new(const char *history)
{
    HistoryCommits *commits = g_new(HistoryCommits, 1);
    *commits = (HistoryCommits){
        {find_acceptance, find_parent, commits},
        g_path_get_dirname(history),
        NULL,
        0,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        g_string_chunk_new(256)};
    return &commits->source;
}

void history_commits_free(CommitSource *source)
{
    HistoryCommits *commits = source ? source->context : NULL;
    if (!commits)
        return;
    g_free(commits->folder);
    g_hash_table_unref(commits->ranges);
    g_string_chunk_free(commits->strings);
    g_free(commits);
}

#include "workflow/history_commits.h"

#include "model/rows/revision.h"
#include "run/git/commits.h"

/* After so many ranges that no repository has, it is taken to have none. */
enum { MOST_TRIES = 3 };

/* Up to so many ranges, a git for each is quicker than reading all the commits between them. */
enum { FEW_RANGES = 10 };

typedef struct {
    CommitSource source;
    char *folder;     /* of the history */
    const char *tree; /* that or the working folder, once it has answered; or NULL */
    size_t failures;
    GHashTable *ranges; /* from "B ^A" to an array of Commit */
    GStringChunk *strings;
    GHashTable *expected;           /* the ranges that queries have been announced for */
    GStrvBuilder *ends[SIDE_COUNT]; /* of those; NULL once `accepting` has been looked for */
    GPtrArray *accepting;           /* of Commit: all with a trailer in those, or NULL if unknown */
    GHashTable *named;              /* from a benchmark to whether any of them accepts it */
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

/* "B ^A", or NULL unless both are commits. */
static char *name_range(const char *const revisions[SIDE_COUNT])
{
    if (!revision_is_commit(revisions[SIDE_BEFORE]) || !revision_is_commit(revisions[SIDE_AFTER]))
        return NULL;
    return g_strdup_printf("%.*s ^%.*s", REVISION_DIGITS,
                           revision_for_people(revisions[SIDE_AFTER]), REVISION_DIGITS,
                           revision_for_people(revisions[SIDE_BEFORE]));
}

static const GPtrArray *find_range(HistoryCommits *history, const char *const revisions[SIDE_COUNT])
{
    static const GPtrArray none = {NULL, 0};
    g_autofree char *range = name_range(revisions);
    if (!range)
        return &none;
    GPtrArray *commits = g_hash_table_lookup(history->ranges, range);
    if (!commits) {
        g_auto(GStrv) names = g_strsplit(range, " ", -1);
        commits = ask(history, (const char *const *)names);
        g_hash_table_insert(history->ranges, g_steal_pointer(&range), commits);
    }
    return commits;
}

static void expect(const AcceptQuery *query, void *context)
{
    HistoryCommits *history = context;
    char *range = history->ends[SIDE_BEFORE] ? name_range(query->revisions) : NULL;
    if (!range || !g_hash_table_add(history->expected, range))
        return;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *id =
            g_strndup(revision_for_people(query->revisions[side]), REVISION_DIGITS);
        g_strv_builder_add(history->ends[side], id);
    }
}

static void forget_ends(HistoryCommits *history)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_clear_pointer(&history->ends[side], g_strv_builder_unref);
}

static bool is_named_by_trailer(HistoryCommits *history, const char *benchmark)
{
    void *is_named = NULL;
    if (g_hash_table_lookup_extended(history->named, benchmark, NULL, &is_named))
        return is_named != NULL;
    for (size_t i = 0; !is_named && i < history->accepting->len; i++)
        is_named = GINT_TO_POINTER(commit_accepts(history->accepting->pdata[i], benchmark, NULL));
    g_hash_table_insert(history->named, g_strdup(benchmark), is_named);
    return is_named != NULL;
}

/* Most benchmarks are named by no trailer, so none of their ranges need be read. */
static bool may_be_accepted(HistoryCommits *history, const AcceptQuery *query)
{
    if (history->tree && history->ends[SIDE_BEFORE] &&
        g_hash_table_size(history->expected) > FEW_RANGES) {
        g_auto(GStrv) older = g_strv_builder_end(history->ends[SIDE_BEFORE]);
        g_auto(GStrv) newer = g_strv_builder_end(history->ends[SIDE_AFTER]);
        history->accepting = commits_list_accepting(history->tree, older, newer);
        forget_ends(history);
    }
    g_autofree char *range = history->accepting ? name_range(query->revisions) : NULL;
    return !range || !g_hash_table_contains(history->expected, range) ||
           is_named_by_trailer(history, query->benchmark);
}

static Acceptance find_acceptance(const AcceptQuery *query, void *context)
{
    /* An uncommitted change comes after all the commits. */
    Acceptance found = {NULL, NO_NUMBER, 0};
    if (revision_is_dirty(query->revisions[SIDE_AFTER]) || !may_be_accepted(context, query))
        return found;
    const GPtrArray *commits = find_range(context, query->revisions);
    for (size_t i = 0; i < commits->len; i++) {
        const Commit *commit = commits->pdata[i];
        bool accepts = commit_accepts(commit, query->benchmark, NULL);
        found.revision = accepts ? commit->revision : found.revision;
        found.other_commits += !accepts && !commit->merged;
    }
    return found;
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
        {find_acceptance, find_parent, commits, expect},
        g_path_get_dirname(history),
        NULL,
        0,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        g_string_chunk_new(256),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        {g_strv_builder_new(), g_strv_builder_new()},
        NULL,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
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
    g_hash_table_unref(commits->expected);
    g_hash_table_unref(commits->named);
    forget_ends(commits);
    g_clear_pointer(&commits->accepting, g_ptr_array_unref);
    g_free(commits);
}

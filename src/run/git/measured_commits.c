#include "run/git/measured_commits.h"

#include "model/rows/batch_order.h"
#include "model/rows/revision.h"

typedef struct {
    int64_t latest_before;  /* the latest time at which an ancestor can stand */
    int64_t earliest_after; /* and the earliest for a descendant */
    GHashTable *benchmarks;
    bool has_counts, is_unbuilt;
} Entry;

struct MeasuredCommits {
    const char *label;
    GHashTable *entries;    /* by clean revision */
    GHashTable *benchmarks; /* owns the names */
};

static void entry_free(void *entry)
{
    g_hash_table_unref(((Entry *)entry)->benchmarks);
    g_free(entry);
}

MeasuredCommits *measured_commits_new(const char *label)
{
    MeasuredCommits *measured = g_new(MeasuredCommits, 1);
    *measured =
        (MeasuredCommits){label, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return measured;
}

void measured_commits_free(MeasuredCommits *measured)
{
    if (!measured)
        return;
    g_hash_table_unref(measured->entries);
    g_hash_table_unref(measured->benchmarks);
    g_free(measured);
}

bool measured_commits_add(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    MeasuredCommits *measured = context;
    if (*row->phase || !revision_is_commit(row->revision) || row->time_utc == NO_NUMBER)
        return true;
    char clean[1 + REVISION_DIGITS + 1];
    g_strlcpy(clean, row->revision, sizeof clean);
    Entry *entry = g_hash_table_lookup(measured->entries, clean);
    if (!entry) {
        entry = g_new(Entry, 1);
        *entry = (Entry){INT64_MAX, 0, g_hash_table_new(NULL, NULL), false, false};
        g_hash_table_insert(measured->entries, g_strdup(clean), entry);
    }
    /* Within one second, a batch with no position is the first. */
    int64_t date = batch_order_date(batch_order_of(row));
    entry->latest_before = MIN(entry->latest_before, date - !*row->position);
    entry->earliest_after = MAX(entry->earliest_after, date);
    if (strcmp(clean, row->revision) != 0 ||
        (measured->label && strcmp(measured->label, row->label) != 0))
        return true;
    if (!g_hash_table_contains(measured->benchmarks, row->benchmark))
        g_hash_table_add(measured->benchmarks, g_strdup(row->benchmark));
    entry->has_counts |= row->status == STATUS_OK;
    if (row->status == STATUS_UNBUILT)
        entry->is_unbuilt = true;
    else
        g_hash_table_add(entry->benchmarks,
                         g_hash_table_lookup(measured->benchmarks, row->benchmark));
    return true;
}

bool measured_commits_has(const MeasuredCommits *measured, const char *revision,
                          const char *benchmark)
{
    const char *name = benchmark ? g_hash_table_lookup(measured->benchmarks, benchmark) : NULL;
    const Entry *entry = revision ? g_hash_table_lookup(measured->entries, revision) : NULL;
    if (!revision)
        return benchmark ? name != NULL : g_hash_table_size(measured->benchmarks) > 0;
    return entry && entry->has_counts &&
           (benchmark ? g_hash_table_contains(entry->benchmarks, name)
                      : g_hash_table_size(entry->benchmarks) > 0);
}

char *measured_commits_place(const MeasuredCommits *measured, const char *tree,
                             const Commit *commit, int64_t now, bool is_of_past, GError **error)
{
    g_auto(GStrv) descendants = commit_list_descendants(tree, commit, error);
    if (!descendants)
        return NULL;
    int64_t latest = INT64_MAX;
    for (char **revision = descendants; *revision; revision++) {
        const Entry *entry = g_hash_table_lookup(measured->entries, *revision);
        latest = entry ? MIN(latest, entry->latest_before) : latest;
    }
    if (latest == INT64_MAX && !is_of_past)
        return g_strdup("");
    g_auto(GStrv) ancestors = commit_list_ancestors(tree, commit, error);
    if (!ancestors)
        return NULL;
    int64_t date = CLAMP(commit->time, 0, now);
    for (char **revision = ancestors; *revision; revision++) {
        const Entry *entry = g_hash_table_lookup(measured->entries, *revision);
        date = entry ? MAX(date, entry->earliest_after) : date;
    }
    return batch_position_format(MIN(date, latest), g_strv_length(ancestors));
}

bool measured_commits_has_rows(const MeasuredCommits *measured, const char *revision)
{
    const Entry *entry = g_hash_table_lookup(measured->entries, revision);
    return entry && (entry->is_unbuilt || g_hash_table_size(entry->benchmarks) > 0);
}

GList *measured_commits_list(const MeasuredCommits *measured, const char *revision)
{
    const Entry *entry = g_hash_table_lookup(measured->entries, revision);
    return entry ? g_list_sort(g_hash_table_get_keys(entry->benchmarks), (GCompareFunc)strcmp)
                 : NULL;
}

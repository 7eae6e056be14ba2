#include "cli/batch_names.h"

#include "analysis/results/batch_selector.h"
#include "base/text.h"
#include "model/rows/revision.h"
#include "run/git/commits.h"
#include "store/row_formats.h"

typedef struct {
    const char *name;
    bool is_known;
    GHashTable *revisions;
} Search;

static bool note_row(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    Search *search = context;
    search->is_known |= batch_is_selected(row, search->name);
    if (!g_hash_table_contains(search->revisions, row->revision))
        g_hash_table_add(search->revisions, g_strdup(row->revision));
    return true;
}

/* A pipe can be read only once. */
static bool search_history(const char *path, Search *search)
{
    g_autoptr(GError) unreadable = NULL;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           input_read_history(path, note_row, search, &unreadable);
}

bool batch_name_resolve(Settings *settings, SettingKey key, const char *history, GError **error)
{
    Setting *setting = (Setting *)settings_find(settings, key);
    if (!setting || revision_is_commit(setting->value))
        return true;
    g_autofree char *tree = g_strdup(".");
    g_autoptr(Commit) commit = commit_find(tree, setting->value, NULL);
    if (!commit) {
        text_replace(&tree, g_path_get_dirname(history));
        commit = strcmp(tree, ".") != 0 ? commit_find(tree, setting->value, NULL) : NULL;
    }
    if (!commit)
        return true;
    g_autoptr(GHashTable) revisions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {setting->value, false, revisions};
    bool is_read = search_history(history, &search);
    if (search.is_known)
        return true;
    if (!is_read || g_hash_table_contains(revisions, commit->revision)) {
        text_replace(&setting->value, g_strdup(commit->revision));
        return true;
    }
    g_auto(GStrv) ancestors = commit_list_ancestors(tree, commit, error);
    char **nearest = ancestors;
    while (nearest && *nearest && !g_hash_table_contains(revisions, *nearest))
        nearest++;
    if (!nearest)
        return false;
    /* What changed after a commit is what changed after the last batch before it. */
    if (key != KEY_before && key != KEY_after) {
        text_replace(&setting->value, g_strdup(*nearest ? *nearest : "1970-01-01"));
        return true;
    }
    return setting_reject(
        setting, error,
        "is commit %s, which %s has no batch of; measure it with benchcli run --revisions%s%s",
        revision_for_people(commit->revision), history,
        *nearest ? ", or take its nearest ancestor that has one, " : "",
        *nearest ? revision_for_people(*nearest) : "");
}

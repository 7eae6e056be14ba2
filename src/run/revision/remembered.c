#include "run/revision/remembered.h"

#include "base/text.h"
#include "run/git/folder_tree.h"
#include "store/history/writer.h"
#include "store/row_formats.h"

char *remembered_path(const Project *project, Revision base)
{
    g_autofree char *operands = text_join_words(project->words.operands);
    g_autoptr(GString) key = g_string_new("");
    g_string_printf(key, "%s\n%s\n%s\n%s\n", base.commit->id,
                    project->checkouts->folders[base.checkout], project->working_folder, operands);
    for (size_t i = 0; i < project->files->len; i++) {
        const Settings *settings = ((const Target *)project->files->pdata[i])->settings;
        for (size_t j = 0; j < settings->len; j++) {
            const Setting *setting = settings->pdata[j];
            if (setting->key != KEY_fresh && setting->key != KEY_format && setting->key != KEY_jobs)
                g_string_append_printf(key, "%s=%s\n", setting_name(setting->key), setting->value);
        }
    }
    g_autoptr(GList) locks =
        g_list_sort(g_hash_table_get_keys(project->locks), (GCompareFunc)strcmp);
    for (const GList *lock = locks; lock; lock = lock->next) {
        g_autofree char *path = g_build_filename(project->tree, lock->data, NULL);
        g_autofree char *content = NULL;
        g_string_append_printf(key, "%s\n",
                               g_file_get_contents(path, &content, NULL, NULL) ? content : "");
    }
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
    return g_strdup_printf("%s/base/%s.csv", project->checkouts->home, hash);
}

static bool are_equal(const Result *first, const Result *second)
{
    return first->status == STATUS_OK && second->status == STATUS_OK &&
           memcmp(&first->counts, &second->counts, sizeof first->counts) == 0 &&
           strcmp(first->benchmark, second->benchmark) == 0 &&
           strcmp(first->phase, second->phase) == 0 &&
           strcmp(first->counters, second->counters) == 0 &&
           strcmp(first->setup, second->setup) == 0;
}

Results *remembered_read_if_equal(const char *path, const Results *rows)
{
    g_autoptr(Results) remembered = results_new();
    g_autoptr(GError) error = NULL;
    bool is_equal = input_read_history(path, results_collect, remembered, &error) &&
                    remembered->len == rows->len && rows->len > 0;
    for (size_t i = 0; is_equal && i < rows->len; i++)
        is_equal = are_equal(remembered->pdata[i], rows->pdata[i]);
    return is_equal ? g_steal_pointer(&remembered) : NULL;
}

#define DIGEST_SUFFIX ".files"

bool remembered_has_files(const char *path, const char *digest)
{
    g_autofree char *beside = g_strconcat(path, DIGEST_SUFFIX, NULL);
    g_autofree char *kept = NULL;
    return g_file_get_contents(beside, &kept, NULL, NULL) && g_strcmp0(kept, digest) == 0;
}

bool remembered_write(const char *path, const Results *rows, const char *digest, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    folder_remove(folder);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return error_set_errno(error, "cannot make %s", folder);
    g_autofree char *beside = g_strconcat(path, DIGEST_SUFFIX, NULL);
    if (digest &&
        !g_file_set_contents_full(beside, digest, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
        return false;
    g_autoptr(HistoryWriter) writer = history_writer_open(path, error);
    for (size_t i = 0; writer && i < rows->len; i++)
        ((Result *)rows->pdata[i])->time_utc = history_writer_time(writer);
    return writer && history_writer_append(writer, rows, error);
}

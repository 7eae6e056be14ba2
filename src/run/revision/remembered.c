#include "run/revision/remembered.h"

#include "run/git/folder_tree.h"
#include "run/process/work_tree.h"
#include "store/history/writer.h"
#include "store/row_formats.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <utime.h>

enum { MOST_KEPT = 8, NAME_DIGITS = 24 };

#define ROWS "rows.csv"

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_file(GChecksum *sum, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *state =
        file_fingerprint(real && g_file_test(real, G_FILE_TEST_IS_REGULAR) ? real : "");
    add_text(sum, state);
}

/* Files in the work tree come from the commit. */
static void add_word(GChecksum *sum, const Project *project, const char *word)
{
    add_text(sum, word);
    if (g_path_is_absolute(word) && !path_is_within(word, project->tree))
        add_file(sum, word);
}

static bool changes_counts(SettingKey key)
{
    return key != KEY_jobs && key != KEY_format && key != KEY_limit && key != KEY_all &&
           key != KEY_flames && key != KEY_fresh && key != KEY_show_output &&
           key != KEY_ignore_setup;
}

static void add_target(GChecksum *sum, const Project *project, const Target *target)
{
    add_text(sum, target->name);
    add_word(sum, project, target->file ? target->file : "");
    for (char **word = target->words; *word; word++)
        add_word(sum, project, *word);
    g_autofree char *command = target->file ? NULL : g_find_program_in_path(target->words[0]);
    if (command && !path_is_within(command, project->checkout->folder))
        add_word(sum, project, command);
    for (size_t i = 0; i < target->settings->len; i++) {
        const Setting *setting = target->settings->pdata[i];
        if (!changes_counts(setting->key))
            continue;
        add_text(sum, setting_name(setting->key));
        add_text(sum, setting->value);
        if (setting->key == KEY_stdin)
            add_file(sum, setting->value);
        if (setting->key == KEY_env && g_getenv(setting->value))
            add_text(sum, g_getenv(setting->value));
        /* Rows that depend on a pipe or on the whole environment are good for one invocation. */
        if ((setting->key == KEY_stdin && !g_file_test(setting->value, G_FILE_TEST_IS_REGULAR)) ||
            setting->key == KEY_keep_env) {
            g_autofree char *unique = g_uuid_string_random();
            add_text(sum, unique);
        }
    }
}

/* The package manager's files change with any library, in any language, that it installs. */
char *remembered_folder(const Project *project, const Commit *commit)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    uint64_t copies = overlay_fingerprint(project->copies, project->tree);
    add_text(sum, commit->id);
    add_text(sum, project->working_folder);
    g_checksum_update(sum, (const guchar *)&copies, sizeof copies);
    for (const char *const *path =
             NAMES("/proc/self/exe", "/etc/ld.so.cache", "/var/lib/dpkg/status");
         *path; path++)
        add_file(sum, *path);
    for (size_t i = 0; i < project->files->len; i++)
        add_target(sum, project, project->files->pdata[i]);
    return g_strdup_printf("%s/bases/%.*s", project->checkout->home, NAME_DIGITS,
                           g_checksum_get_string(sum));
}

Results *remembered_read(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, ROWS, NULL);
    g_autoptr(Results) rows = results_new();
    g_autoptr(GError) error = NULL;
    if (!input_read_history(path, results_collect, rows, &error))
        return NULL;
    utime(folder, NULL);
    return g_steal_pointer(&rows);
}

static void remove_oldest(const char *parent)
{
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    g_autofree char *oldest = NULL;
    time_t oldest_time = 0;
    size_t count = 0;
    for (const char *name; entries && (name = g_dir_read_name(entries)); count++) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        struct stat status;
        if (stat(path, &status) == 0 && (!oldest || status.st_mtime < oldest_time)) {
            g_free(oldest);
            oldest = g_steal_pointer(&path);
            oldest_time = status.st_mtime;
        }
    }
    if (oldest && count >= MOST_KEPT)
        folder_remove(oldest);
}

bool remembered_start(const char *folder, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    folder_remove(folder);
    remove_oldest(parent);
    return g_mkdir_with_parents(folder, 0700) == 0 ||
           error_set_errno(error, "cannot make %s", folder);
}

bool remembered_write(const char *folder, const Results *rows, GError **error)
{
    g_autofree char *draft = g_build_filename(folder, "draft.csv", NULL);
    g_autofree char *path = g_build_filename(folder, ROWS, NULL);
    g_autoptr(HistoryWriter) writer = history_writer_open(draft, error);
    if (!writer)
        return false;
    for (size_t i = 0; i < rows->len; i++)
        ((Result *)rows->pdata[i])->time_utc = history_writer_time(writer);
    return history_writer_append(writer, rows, error) &&
           (rename(draft, path) == 0 || error_set_errno(error, "cannot write %s", path));
}

#include "run/git/folder_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static EntryKind find_kind(DIR *entries, const struct dirent *entry)
{
    struct stat status = {.st_mode = (mode_t)DTTOIF(entry->d_type)};
    if (entry->d_type == DT_UNKNOWN)
        fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
    return S_ISDIR(status.st_mode)   ? ENTRY_FOLDER
           : S_ISLNK(status.st_mode) ? ENTRY_LINK
                                     : ENTRY_FILE;
}

void folder_walk(const char *top, const char *start, FolderVisitor *visit, void *context)
{
    g_autofree char *folder = g_build_filename(top, start, NULL);
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            strcmp(entry->d_name, ".git") == 0)
            continue;
        g_autofree char *path = g_strconcat(start, *start ? "/" : "", entry->d_name, NULL);
        EntryKind kind = find_kind(entries, entry);
        if (visit(path, kind, context) && kind == ENTRY_FOLDER)
            folder_walk(top, path, visit, context);
    }
    if (entries)
        closedir(entries);
}

void folder_remove(const char *path)
{
    if (!is_real_folder(path)) {
        unlink(path);
        return;
    }
    /* Go, for one, leaves folders that cannot be written to. */
    chmod(path, 0700);
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        folder_remove(inner);
    }
    rmdir(path);
}

void folder_remove_within(const char *top, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *parent = g_strdup_printf("%s/%.*s", top, (int)(slash - path), path);
        if (!is_real_folder(parent))
            return;
    }
    g_autofree char *whole = g_build_filename(top, path, NULL);
    folder_remove(whole);
}

bool folder_make_within(const char *top, const char *path, GError **error)
{
    for (size_t length = 0; path[length];) {
        length += 1 + strcspn(path + length + 1, "/");
        g_autofree char *folder = g_strdup_printf("%s/%.*s", top, (int)length, path);
        if (is_real_folder(folder))
            continue;
        unlink(folder);
        if (mkdir(folder, 0777) != 0)
            return error_set_errno(error, "cannot make %s", folder);
    }
    return true;
}

GHashTable *name_file_read(const char *path, bool has_values)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return NULL;
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t next = 0; next < size;) {
        const char *name = text + next;
        next += strlen(name) + 1;
        const char *value = has_values && next < size ? text + next : NULL;
        next += value ? strlen(value) + 1 : 0;
        g_hash_table_insert(table, g_strdup(name), g_strdup(value));
    }
    return table;
}

bool name_file_write(const char *path, GHashTable *table, bool has_values, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (void *name, *value; g_hash_table_iter_next(&iterator, &name, &value);) {
        g_string_append_c(g_string_append(text, name), '\0');
        if (has_values)
            g_string_append_c(g_string_append(text, value), '\0');
    }
    return g_file_set_contents_full(
        path, text->str, (gssize)text->len,
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, error);
}

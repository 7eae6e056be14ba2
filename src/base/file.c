#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void descriptor_close(Descriptor *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

GString *descriptor_read_at(Descriptor descriptor, off_t offset, size_t size)
{
    GString *bytes = g_string_set_size(g_string_new(""), size);
    ssize_t got = pread(descriptor, bytes->str, size, offset);
    return g_string_truncate(bytes, got > 0 ? (size_t)got : 0);
}

bool descriptor_write_all(Descriptor descriptor, Slice bytes)
{
    while (bytes.length > 0) {
        ssize_t written = write(descriptor, bytes.start, bytes.length);
        if (written >= 0)
            bytes = slice_skip(bytes, (size_t)written);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

char *path_resolve_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *resolved = realpath(folder, NULL);
    return resolved ? g_canonicalize_filename(name, resolved) : g_canonicalize_filename(path, NULL);
}

char *path_relative_to(const char *path, const char *base)
{
    g_autofree char *target = path_resolve_folder(path);
    g_autofree char *inside_base = g_build_filename(base, ".", NULL);
    g_autofree char *origin = path_resolve_folder(inside_base);
    g_autoptr(GString) common = g_string_new(origin);
    GString *relative = g_string_new("");
    if (common->len == 1)
        g_string_truncate(common, 0);
    while (!g_str_has_prefix(target, common->str) || target[common->len] != '/') {
        g_string_truncate(common, (size_t)(strrchr(common->str, '/') - common->str));
        g_string_append(relative, "../");
    }
    return g_string_free(g_string_append(relative, target + common->len + 1), FALSE);
}

bool path_is_same_file(const char *first, const char *second)
{
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

char *scratch_folder_new(GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *path = g_build_filename(folder, "benchcli-XXXXXX", NULL);
    if (g_mkdtemp(path))
        return g_steal_pointer(&path);
    error_set_errno(error, "cannot make a folder in %s (set TMPDIR to choose another)", folder);
    return NULL;
}

void scratch_folder_remove(const char *folder)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        unlinkat(dirfd(entries), entry->d_name, 0);
    closedir(entries);
    rmdir(folder);
}

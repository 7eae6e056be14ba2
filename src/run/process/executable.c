#include "run/process/executable.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

bool file_read_start(const char *path, FileStart *start)
{
    *start = (FileStart){""};
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return file >= 0 && read(file, start->bytes, sizeof start->bytes - 1) >= 0;
}

bool file_has_shebang(const char *path)
{
    FileStart start;
    return file_read_start(path, &start) && g_str_has_prefix(start.bytes, "#!");
}

char *path_resolve_from(const char *path, const char *folder)
{
    g_autofree char *joined =
        folder && !g_path_is_absolute(path) ? g_build_filename(folder, path, NULL) : g_strdup(path);
    return path_resolve_folder(joined);
}

char *executable_at(const char *path, const char *folder)
{
    g_autofree char *resolved = path_resolve_from(path, folder);
    bool runs = g_file_test(resolved, G_FILE_TEST_IS_REGULAR) && access(resolved, X_OK) == 0;
    return runs ? g_steal_pointer(&resolved) : NULL;
}

char *executable_find(const char *name, const char *search_path, const char *folder)
{
    if (strchr(name, '/'))
        return executable_at(name, folder);
    g_auto(GStrv) folders = g_strsplit(search_path, ":", -1);
    char *found = NULL;
    for (char **place = folders; *place && !found; place++) {
        g_autofree char *path = g_build_filename(**place ? *place : ".", name, NULL);
        found = executable_at(path, folder);
    }
    return found;
}

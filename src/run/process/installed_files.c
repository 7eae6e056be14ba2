#include "run/process/installed_files.h"

#include <string.h>

char *installed_file_find(const char *name, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *beside = g_path_get_dirname(program);
    g_autofree char *moved = g_canonicalize_filename("../lib/benchcli", beside);
    const char *folders[] = {beside, moved, PKGLIBDIR};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        /* A colon separates the libraries of LD_PRELOAD. */
        if (!g_str_has_suffix(name, ".so") || !strchr(path, ':'))
            return g_steal_pointer(&path);
        error_set(error, "cannot load %s, as its path has a colon; move benchcli", path);
        return NULL;
    }
    error_set(error, "%s is neither in %s nor in %s; run make install again", name, beside,
              PKGLIBDIR);
    return NULL;
}

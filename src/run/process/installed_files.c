#include "run/process/installed_files.h"

#include "run/process/private_folder.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The loader splits paths at colons and semicolons, and expands names such as $LIB. */
#define SPECIAL_TO_LOADER ":;$"

/* The link's path is the same each time, as it shows in the benchmark's environment. */
static char *link_to_library(const char *library, GError **error)
{
    g_autofree char *folder = private_folder_prepare(g_get_user_cache_dir(), "libraries");
    if (!folder)
        folder = private_folder_prepare_temporary("libraries");
    if (!folder || strpbrk(folder, SPECIAL_TO_LOADER)) {
        error_set(error, "cannot load %s, as its path has one of %s; move benchcli", library,
                  SPECIAL_TO_LOADER);
        return NULL;
    }
    g_autofree char *target = g_path_get_dirname(library);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, target, -1);
    g_autofree char *link = g_build_filename(folder, hash, NULL);
    if (symlink(target, link) == 0 || errno == EEXIST)
        return g_strconcat(link, library + strlen(target), NULL);
    error_set_errno(error, "cannot make %s", link);
    return NULL;
}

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
        if (g_str_has_suffix(name, ".so") && strpbrk(path, SPECIAL_TO_LOADER))
            return link_to_library(path, error);
        return g_steal_pointer(&path);
    }
    error_set(error, "%s is neither in %s nor in %s; install benchcli again", name, beside,
              PKGLIBDIR);
    return NULL;
}

#include "run/process/private_folder.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

bool file_is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Under sudo, a folder made in the user's home would be root's, and shut the user out. */
static bool may_make(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return status.st_uid == geteuid() || status.st_uid == 0;
    g_autofree char *parent = g_path_get_dirname(path);
    return strcmp(parent, path) != 0 && may_make(parent);
}

char *private_folder_prepare(const char *base, const char *name)
{
    g_autofree char *folder = g_build_filename(base, "benchcli", name, NULL);
    struct stat status;
    if (!g_path_is_absolute(folder) || !may_make(folder) || g_mkdir_with_parents(folder, 0700) != 0)
        return NULL;
    return stat(folder, &status) == 0 && file_is_private(&status) ? g_steal_pointer(&folder) : NULL;
}

/* Anyone may have made a folder or link of this name. */
static bool claim_temporary(const char *path)
{
    struct stat status;
    return (mkdir(path, 0700) == 0 || errno == EEXIST) && lstat(path, &status) == 0 &&
           S_ISDIR(status.st_mode) && file_is_private(&status);
}

char *private_folder_prepare_temporary(const char *name)
{
    g_autofree char *temporary = g_strdup_printf("%s/benchcli-%u", g_get_tmp_dir(), geteuid());
    return claim_temporary(temporary) ? private_folder_prepare(temporary, name) : NULL;
}

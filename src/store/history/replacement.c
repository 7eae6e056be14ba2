#include "store/history/replacement.h"

#include "base/output.h"
#include "store/history/widen.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

static bool refuse(const char *path, const char *cause, const char *way_out, GError **error)
{
    return error_set(error,
                     "cannot add new columns to %s: %s. It is unchanged; %s, or go on with a copy "
                     "of it",
                     path, cause, way_out);
}

static bool refuse_for_errno(const char *path, GError **error)
{
    bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return refuse(path, g_strerror(errno),
                  is_full ? "make room for a second file of its size"
                          : "let benchcli replace it in its folder, which is needed only once",
                  error);
}

/* Only the access list must arrive; the system may keep others, such as a label, to itself. */
static bool copy_attributes(Descriptor from, Descriptor to)
{
    g_autofree char *names = g_malloc(XATTR_LIST_MAX);
    g_autofree char *value = g_malloc(XATTR_SIZE_MAX);
    /* The draft may have inherited one from its folder. */
    fremovexattr(to, ACCESS_LIST);
    ssize_t length = flistxattr(from, names, XATTR_LIST_MAX);
    for (const char *name = names; name - names < length; name += strlen(name) + 1) {
        ssize_t size = fgetxattr(from, name, value, XATTR_SIZE_MAX);
        if ((size < 0 || fsetxattr(to, name, value, (size_t)size, 0) != 0) &&
            strcmp(name, ACCESS_LIST) == 0)
            return false;
    }
    return true;
}

static bool copy_owner(const struct stat *old, Descriptor draft)
{
    struct stat status;
    return fstat(draft, &status) == 0 &&
           ((status.st_uid == old->st_uid && status.st_gid == old->st_gid) ||
            fchown(draft, old->st_uid, old->st_gid) == 0);
}

/* An editor takes no lock. */
static bool is_unchanged(const char *path, const struct stat *old)
{
    struct stat now;
    return stat(path, &now) == 0 && now.st_ino == old->st_ino && now.st_size == old->st_size &&
           now.st_mtim.tv_sec == old->st_mtim.tv_sec && now.st_mtim.tv_nsec == old->st_mtim.tv_nsec;
}

/* Otherwise a power cut could bring the old file back, without the rows that came since. */
static void sync_folder(const char *path)
{
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *name = g_path_get_dirname(target ? target : path);
    g_auto(Descriptor) folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        fsync(folder);
}

static bool fill_draft(const Replacement *replacement, FILE *stream, GError **error)
{
    g_autoptr(GMappedFile) old = g_mapped_file_new_from_fd(replacement->descriptor, FALSE, NULL);
    if (!old)
        return error_set_errno(error, "cannot read %s", replacement->path);
    Slice text = {g_mapped_file_get_contents(old), g_mapped_file_get_length(old)};
    if (!history_widen(text, replacement->path, replacement->narrow, replacement->wide, stream,
                       error))
        return false;
    fwrite(replacement->new_rows.start, 1, replacement->new_rows.length, stream);
    if (fflush(stream) != 0 || ferror(stream) || fsync(fileno(stream)) != 0)
        return refuse_for_errno(replacement->path, error);
    return true;
}

bool history_replace(const Replacement *replacement, GError **error)
{
    const char *path = replacement->path;
    struct stat old;
    if (fstat(replacement->descriptor, &old) != 0)
        return error_set_errno(error, "cannot read %s", path);
    if (old.st_nlink > 1)
        return refuse(path, "its other hard links would be left behind", "make them symbolic links",
                      error);
    if (g_str_has_suffix(path, ".gz"))
        return refuse(path, "it is plain text with the name of a compressed file", "rename it",
                      error);
    g_autoptr(Output) output = output_open(path, NULL);
    if (!output)
        return refuse_for_errno(path, error);
    Descriptor draft = fileno(output_stream(output));
    if (!copy_owner(&old, draft) || !copy_attributes(replacement->descriptor, draft))
        return refuse(path, "it would lose its owner, group or access list",
                      "have its owner append to it once", error);
    if (!fill_draft(replacement, output_stream(output), error))
        return false;
    if (!is_unchanged(path, &old))
        return error_set(error, "another program is writing to %s; try again", path);
    if (!output_commit(output, NULL))
        return refuse_for_errno(path, error);
    sync_folder(path);
    return true;
}

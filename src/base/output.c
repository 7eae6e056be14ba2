#include "base/output.h"

#include "base/file.h"
#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

struct Output {
    char *name; /* as the user gave it */
    char *target;
    char *draft;           /* NULL when writing straight to a pipe or device */
    bool draft_is_unnamed; /* so nothing is left of it, however benchcli ends */
    Descriptor descriptor;
    mode_t mode; /* the draft gets it when it is whole, and is private until then */
    FILE *stream;
};

static ssize_t write_compressed(void *file, const char *bytes, size_t length)
{
    return (ssize_t)gzfwrite(bytes, 1, length, file);
}

static int close_compressed(void *file)
{
    return gzclose(file) == Z_OK ? 0 : EOF;
}

static FILE *open_stream(Descriptor descriptor, bool compressed)
{
    Descriptor copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (!compressed)
        return fdopen(copy, "w");
    gzFile file = gzdopen(copy, "wb1");
    cookie_io_functions_t functions = {.write = write_compressed, .close = close_compressed};
    return file ? fopencookie(file, "w", functions) : NULL;
}

static Descriptor open_target(Output *output)
{
    struct stat old;
    if (strcmp(output->name, "-") == 0)
        return dup(STDOUT_FILENO);
    bool exists = stat(output->name, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return open(output->name, O_WRONLY | O_CLOEXEC);
    output->target = exists ? realpath(output->name, NULL) : g_strdup(output->name);
    if (!output->target)
        return -1;
    g_autofree char *folder = g_path_get_dirname(output->target);
    Descriptor descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    output->draft_is_unnamed = descriptor >= 0;
    g_autofree char *draft = output->draft_is_unnamed
                                 ? g_strdup_printf("/proc/self/fd/%d", descriptor)
                                 : g_build_filename(folder, ".benchcli-XXXXXX", NULL);
    /* NFS has no unnamed files. */
    if (descriptor < 0)
        descriptor = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return -1;
    output->draft = g_steal_pointer(&draft);
    output->mode = exists || fstat(descriptor, &old) == 0 ? old.st_mode & 0777 : 0600;
    fchmod(descriptor, 0600);
    return descriptor;
}

Output *output_open(const char *path, GError **error)
{
    g_autoptr(Output) output = g_new0(Output, 1);
    output->name = g_strdup(path);
    output->descriptor = open_target(output);
    if (output->descriptor >= 0 &&
        (output->stream = open_stream(output->descriptor, g_str_has_suffix(path, ".gz"))))
        return g_steal_pointer(&output);
    error_set_errno(error, "cannot write %s", path);
    return NULL;
}

void output_free(Output *output)
{
    if (!output)
        return;
    if (output->stream)
        fclose(output->stream);
    if (output->draft && !output->draft_is_unnamed)
        unlink(output->draft);
    descriptor_close(&output->descriptor);
    g_free(output->name);
    g_free(output->target);
    g_free(output->draft);
    g_free(output);
}

FILE *output_stream(const Output *output)
{
    return output->stream;
}

const char *output_draft_path(const Output *output)
{
    return output->draft ? output->draft : output->name;
}

static bool name_draft(Output *output)
{
    if (!output->draft || !output->draft_is_unnamed)
        return true;
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *path = g_strconcat(folder, "/.benchcli-", unique, NULL);
    if (linkat(AT_FDCWD, output->draft, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0)
        return false;
    g_free(output->draft);
    output->draft = g_steal_pointer(&path);
    output->draft_is_unnamed = false;
    return true;
}

static bool close_stream(Output *output)
{
    bool failed = ferror(output->stream);
    if (output->draft)
        fchmod(output->descriptor, output->mode);
    return fclose(g_steal_pointer(&output->stream)) == 0 && !failed &&
           (!output->draft || fsync(output->descriptor) == 0) && name_draft(output);
}

bool output_commit(Output *output, GError **error)
{
    if (!close_stream(output) || (output->draft && rename(output->draft, output->target) != 0))
        return error_set_errno(error, "cannot write %s", output->name);
    g_clear_pointer(&output->draft, g_free);
    return true;
}

char *output_commit_as_new(Output *output, const char *stem, const char *suffix, GError **error)
{
    bool closed = close_stream(output);
    for (unsigned number = 1; closed; number++) {
        g_autofree char *path = number == 1 ? g_strconcat(stem, suffix, NULL)
                                            : g_strdup_printf("%s-%u%s", stem, number, suffix);
        /* Taking the name first is exclusive on every file system, which link() is not. */
        g_auto(Descriptor) claim = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (claim >= 0 && rename(output->draft, path) == 0) {
            g_clear_pointer(&output->draft, g_free);
            return g_steal_pointer(&path);
        }
        if (errno != EEXIST)
            break;
    }
    error_set_errno(error, "cannot write %s", output->name);
    return NULL;
}

bool output_may_replace(const char *path, bool (*recognises)(Slice start), const char *kind,
                        GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;
    if (input_peek(input).length > 0 && !recognises(input_peek(input)))
        return error_set(error,
                         "%s is not %s, so it is left alone; choose another name, or remove it",
                         path, kind);
    return true;
}

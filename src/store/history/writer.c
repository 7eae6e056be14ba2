#include "store/history/writer.h"

#include "base/file.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "store/history/torn_row.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * Byte 0 is locked while rows are written. Byte N, for a time N, stays locked for as long as the
 * batch with that time runs, which shows it to others before it has written any row.
 */
enum { WRITE_LOCK = 0 };

enum { HEAD_SIZE = 128 << 10, TAIL_SIZE = 1 << 20, LATEST_LEAD = 3600 };

struct HistoryWriter {
    char *path;
    Descriptor reservation;
    int64_t time;
    HistoryLayout layout;
    char *notice;
};

/* The history while its write lock is held. */
typedef struct {
    const char *path;
    Descriptor descriptor;
    off_t size;
    HistoryLayout layout;
} LockedFile;

static bool lock_byte(Descriptor descriptor, int command, short type, int64_t offset)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
    return fcntl(descriptor, command, &lock) == 0;
}

static GString *read_at(const LockedFile *file, off_t offset, size_t size)
{
    return descriptor_read_at(file->descriptor, offset, MIN(size, (size_t)(file->size - offset)));
}

/* Gives 0 or errno. After a failure, the file is as long as it was before. */
static int write_or_undo(const LockedFile *file, const GString *text)
{
    if (descriptor_write_all(file->descriptor, (Slice){text->str, text->len}) &&
        fdatasync(file->descriptor) == 0)
        return 0;
    int failure = errno;
    return ftruncate(file->descriptor, file->size) == 0 ? failure : errno;
}

/* SIGKILL can cut a write short between two pages, so a child process does the write. */
static bool append_whole(LockedFile *file, const GString *text, GError **error)
{
    pid_t child = fork();
    if (child == 0) {
        setsid();
        _exit(write_or_undo(file, text));
    }
    int status = 0;
    if (child < 0)
        errno = write_or_undo(file, text);
    else if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child)
        errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    if (errno != 0)
        return error_set_errno(error, "cannot write to %s", file->path);
    file->size += (off_t)text->len;
    return true;
}

static bool read_form(LockedFile *file, GError **error)
{
    g_autoptr(GString) head = read_at(file, 0, HEAD_SIZE);
    Slice start = {head->str, head->len};
    if (file->size == 0) {
        history_layout_init(&file->layout);
        history_layout_append_header(&file->layout, head);
        return append_whole(file, head, error);
    }
    if (history_layout_recognises(start) &&
        !history_layout_read(start, file->path, &file->layout, error))
        return false;
    if (history_layout_has(&file->layout, "time_utc") &&
        history_layout_has(&file->layout, "status"))
        return true;
    return error_set(
        error,
        "%s is not a benchcli history: it has no UTF-8 header line with "
        "time_utc, benchmark, status and a count. It is unchanged; choose another file",
        file->path);
}

/* Opens the file anew each time, as someone may have saved another in its place. */
static bool lock_file(LockedFile *file, Descriptor *descriptor, GError **error)
{
    struct stat status;
    *descriptor = open(file->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (*descriptor < 0 || !lock_byte(*descriptor, F_OFD_SETLKW, F_WRLCK, WRITE_LOCK) ||
        fstat(*descriptor, &status) != 0)
        return error_set_errno(error, "cannot write to %s", file->path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s is not a regular file; leave out -o to print the rows",
                         file->path);
    file->descriptor = *descriptor;
    file->size = status.st_size;
    return read_form(file, error);
}

static bool set_aside(HistoryWriter *writer, LockedFile *file, off_t start, GError **error)
{
    g_autofree char *path = g_strconcat(file->path, ".torn", NULL);
    g_autoptr(GString) torn = read_at(file, start, TAIL_SIZE);
    if (start + (off_t)torn->len < file->size)
        return error_set(error, "%s has a quote that is never closed; mend it", file->path);
    g_string_append_c(torn, '\n');
    g_auto(Descriptor) aside = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (aside < 0 || !descriptor_write_all(aside, (Slice){torn->str, torn->len}) ||
        ftruncate(file->descriptor, start) != 0)
        return error_set_errno(error, "cannot move the torn last row of %s to %s", file->path,
                               path);
    file->size = start;
    text_replace(&writer->notice,
                 g_strdup_printf("%s ended in a torn row, which is now in %s", file->path, path));
    return true;
}

/* New rows must not be glued to a last row that has no line end. */
static bool end_last_row(HistoryWriter *writer, LockedFile *file, GString *text, GError **error)
{
    g_autoptr(GString) last = read_at(file, file->size - 1, 1);
    if (last->str[0] == '\n' || last->str[0] == '\r')
        return true;
    off_t torn = torn_row_find(file->descriptor, file->size, &file->layout);
    if (torn >= 0)
        return set_aside(writer, file, torn, error);
    g_string_append(text, file->layout.line_end);
    return true;
}

/* The second after the last batch that stands at or shortly after `now`. */
static int64_t first_unwritten_time(const LockedFile *file, int64_t now)
{
    g_autoptr(GString) tail = read_at(file, MAX(file->size - TAIL_SIZE, 0), TAIL_SIZE);
    int64_t first = now;
    for (const char *colon = tail->str; (colon = strchr(colon, ':')); colon++) {
        enum { COLON_AT = sizeof "2026-12-05 03" - 1, LENGTH = sizeof "2026-12-05 03:00:00" - 1 };
        const char *start = colon - MIN(colon - tail->str, COLON_AT);
        int64_t time = 0;
        if (timestamp_parse((Slice){start, strnlen(start, LENGTH)}, &time) &&
            time < now + LATEST_LEAD)
            first = MAX(first, time + 1);
    }
    return first;
}

HistoryWriter *history_writer_open(const char *path, GError **error)
{
    g_autoptr(HistoryWriter) writer = g_new0(HistoryWriter, 1);
    writer->path = g_strdup(path);
    LockedFile file = {.path = path};
    if (!lock_file(&file, &writer->reservation, error))
        return NULL;
    writer->layout = file.layout;
    writer->time = first_unwritten_time(&file, timestamp_now());
    while (!lock_byte(file.descriptor, F_OFD_SETLK, F_WRLCK, writer->time)) {
        if (errno != EAGAIN && errno != EACCES) {
            error_set_errno(error, "cannot lock %s", path);
            return NULL;
        }
        writer->time++;
    }
    lock_byte(file.descriptor, F_OFD_SETLK, F_UNLCK, WRITE_LOCK);
    return g_steal_pointer(&writer);
}

void history_writer_free(HistoryWriter *writer)
{
    if (!writer)
        return;
    descriptor_close(&writer->reservation);
    g_free(writer->path);
    g_free(writer->notice);
    g_free(writer);
}

int64_t history_writer_time(const HistoryWriter *writer)
{
    return writer->time;
}

const HistoryLayout *history_writer_layout(const HistoryWriter *writer)
{
    return &writer->layout;
}

bool history_writer_append(HistoryWriter *writer, const Results *rows, GError **error)
{
    g_auto(Descriptor) descriptor = -1;
    g_autoptr(GString) text = g_string_new("");
    LockedFile file = {.path = writer->path};
    if (!lock_file(&file, &descriptor, error) || !end_last_row(writer, &file, text, error))
        return false;
    for (size_t i = 0; i < rows->len; i++) {
        const Result *row = rows->pdata[i];
        if (*row->phase && !history_layout_has(&file.layout, "phase"))
            return error_set(error, "%s has no column named phase; add one", writer->path);
        history_layout_append_row(&file.layout, row, text);
    }
    return append_whole(&file, text, error);
}

char *history_writer_take_notice(HistoryWriter *writer)
{
    return g_steal_pointer(&writer->notice);
}

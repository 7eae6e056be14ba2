#include "store/history/writer.h"

#include "base/file.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/rows/extra_cells.h"
#include "store/history/replacement.h"
#include "store/history/row.h"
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
    Descriptor held; /* with the write lock, or -1 */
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

static bool is_at_path(const struct stat *status, const char *path)
{
    struct stat current;
    return stat(path, &current) == 0 && current.st_dev == status->st_dev &&
           current.st_ino == status->st_ino;
}

/* Another file may have taken its place since the last time, or during the wait for the lock. */
static bool lock_file(LockedFile *file, Descriptor *descriptor, GError **error)
{
    struct stat status;
    while (*descriptor < 0 || fstat(*descriptor, &status) != 0 ||
           !is_at_path(&status, file->path)) {
        descriptor_close(descriptor);
        *descriptor = open(file->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (*descriptor < 0 || !lock_byte(*descriptor, F_OFD_SETLKW, F_WRLCK, WRITE_LOCK))
            return error_set_errno(error, "cannot write to %s", file->path);
    }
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

/* The second after the last batch in `text` that stands at or shortly after `now`. */
static int64_t first_time_after(const GString *text, int64_t now)
{
    int64_t first = now;
    for (const char *colon = text->str; (colon = strchr(colon, ':')); colon++) {
        enum { COLON_AT = sizeof "2026-12-05 03" - 1, LENGTH = sizeof "2026-12-05 03:00:00" - 1 };
        const char *start = colon - MIN(colon - text->str, COLON_AT);
        int64_t time = 0;
        if (timestamp_parse((Slice){start, strnlen(start, LENGTH)}, &time) &&
            time < now + LATEST_LEAD)
            first = MAX(first, time + 1);
    }
    return first;
}

static int64_t first_unwritten_time(const LockedFile *file, int64_t now)
{
    g_autoptr(GString) tail = read_at(file, MAX(file->size - TAIL_SIZE, 0), TAIL_SIZE);
    return first_time_after(tail, now);
}

HistoryWriter *history_writer_open(const char *path, GError **error)
{
    g_autoptr(HistoryWriter) writer = g_new0(HistoryWriter, 1);
    writer->path = g_strdup(path);
    writer->reservation = writer->held = -1;
    LockedFile file = {.path = path};
    if (!lock_file(&file, &writer->reservation, error))
        return NULL;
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
    descriptor_close(&writer->held);
    g_free(writer->path);
    g_free(writer->notice);
    g_free(writer);
}

int64_t history_writer_time(const HistoryWriter *writer)
{
    return writer->time;
}

bool history_writer_hold(HistoryWriter *writer, GError **error)
{
    LockedFile file = {.path = writer->path};
    descriptor_close(&writer->reservation);
    return lock_file(&file, &writer->held, error);
}

static bool add_column(const char *path, HistoryLayout *layout, const char *name, GError **error)
{
    if (history_layout_add_column(layout, name) || history_layout_has(layout, name))
        return true;
    return error_set(error, "%s would have more than the limit of %d columns", path,
                     HISTORY_COLUMN_LIMIT - 1);
}

/* Those after `command`, and those of the rows' extra cells. */
static bool add_columns(const char *path, HistoryLayout *layout, const Results *rows,
                        GError **error)
{
    for (const ResultField *field = result_field_find(slice_of("command")) + 1;
         rows->len > 0 && field < result_fields + RESULT_FIELD_COUNT; field++)
        if (!add_column(path, layout, field->name, error))
            return false;
    for (size_t i = 0; i < rows->len; i++) {
        Slice rest = slice_of(((const Result *)rows->pdata[i])->extra_cells);
        for (Slice name, value; extra_cells_take(&rest, &name, &value);) {
            g_autofree char *text = slice_copy(name);
            if (!add_column(path, layout, text, error))
                return false;
        }
    }
    return true;
}

static bool format_rows(const char *path, const HistoryLayout *layout, const Results *rows,
                        GString *text, GError **error)
{
    bool has_phase = history_layout_has(layout, "phase");
    for (size_t i = 0; i < rows->len; i++) {
        const Result *row = rows->pdata[i];
        if (*row->phase && !has_phase)
            return error_set(error, "%s has no column named phase; add one", path);
        row_encode(layout, row, text);
    }
    return true;
}

/*
 * Locks stay behind with a file that is replaced. That is safe once no later batch can choose a
 * reserved time, because the clock or a written row has passed it.
 */
static bool has_reservation_ahead(const LockedFile *file, const GString *new_rows)
{
    int64_t now = timestamp_now();
    struct flock lock = {.l_type = F_WRLCK,
                         .l_whence = SEEK_SET,
                         .l_start =
                             MAX(first_unwritten_time(file, now), first_time_after(new_rows, now))};
    return fcntl(file->descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool try_append(HistoryWriter *writer, const Results *rows, bool *must_wait, GError **error)
{
    g_auto(Descriptor) descriptor = -1;
    g_autoptr(GString) text = g_string_new("");
    LockedFile file = {.path = writer->path};
    if (!lock_file(&file, writer->held >= 0 ? &writer->held : &descriptor, error) ||
        !end_last_row(writer, &file, text, error))
        return false;
    HistoryLayout wide = file.layout;
    if (!add_columns(file.path, &wide, rows, error) ||
        !format_rows(file.path, &wide, rows, text, error))
        return false;
    if (wide.column_count == file.layout.column_count)
        return append_whole(&file, text, error);
    *must_wait = has_reservation_ahead(&file, text);
    Replacement replacement = {
        file.path, file.descriptor, &file.layout, &wide, {text->str, text->len}};
    return *must_wait || history_replace(&replacement, error);
}

bool history_writer_append(HistoryWriter *writer, const Results *rows, GError **error)
{
    for (;; g_usleep(G_USEC_PER_SEC / 10)) {
        bool must_wait = false;
        bool is_saved = try_append(writer, rows, &must_wait, error);
        if (!must_wait)
            return is_saved;
    }
}

char *history_writer_take_notice(HistoryWriter *writer)
{
    return g_steal_pointer(&writer->notice);
}

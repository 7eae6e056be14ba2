#include "base/input.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

/* Small enough to stay in the processor's cache between the read and the parse. */
enum { BLOCK_SIZE = 128 << 10 };

struct Input {
    char *name;
    gzFile file;
    char *buffer;
    size_t capacity;
    size_t start; /* the unread bytes lie between start and end */
    size_t end;
    Slice lines; /* what input_next_line has left of the last block */
    size_t line_number;
    bool at_end;
    bool has_partial_line, is_cut_gzip;
    const char *failure;
};

static Input *input_new(const char *name, size_t capacity)
{
    Input *input = g_new0(Input, 1);
    input->name = g_strdup(name);
    input->capacity = capacity;
    input->buffer = g_malloc0(capacity + 1 + INPUT_PADDING);
    return input;
}

static void note_failure(Input *input)
{
    /* zlib reports a cut-off stream as a clean end, and only gzerror knows better. */
    int code = Z_OK;
    gzerror(input->file, &code);
    input->is_cut_gzip = code == Z_BUF_ERROR;
    if (code == Z_ERRNO)
        input->failure = g_strerror(errno);
    else if (code == Z_BUF_ERROR)
        input->failure = "the gzip data is cut off; copy or make the file again";
    else if (code != Z_OK)
        input->failure = "the gzip data is damaged; copy or make the file again";
}

static void grow(Input *input)
{
    if (input->capacity >= INPUT_LINE_LIMIT) {
        input->failure = "the line is longer than the limit of 16 MiB; is this the right file?";
        input->at_end = true;
        return;
    }
    input->capacity *= 2;
    input->buffer = g_realloc(input->buffer, input->capacity + 1 + INPUT_PADDING);
}

static void refill(Input *input)
{
    input->end -= input->start;
    memmove(input->buffer, input->buffer + input->start, input->end);
    input->start = 0;
    if (input->end == input->capacity)
        grow(input);
    if (input->at_end)
        return;
    size_t wanted = input->capacity - input->end;
    size_t got = gzfread(input->buffer + input->end, 1, wanted, input->file);
    input->end += got;
    memset(input->buffer + input->end, 0, 1 + INPUT_PADDING);
    if (got < wanted) {
        input->at_end = true;
        note_failure(input);
    }
}

static void skip_byte_order_mark(Input *input)
{
    if (slice_starts_with(input_peek(input), "\xEF\xBB\xBF"))
        input->start += 3;
}

Input *input_open(const char *path, GError **error)
{
    bool standard = strcmp(path, "-") == 0;
    g_autoptr(Input) input = input_new(standard ? "standard input" : path, BLOCK_SIZE);
    input->file = standard ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!input->file) {
        error_set_errno(error, "cannot read %s", input->name);
        return NULL;
    }
    refill(input);
    if (input->failure && input->end == 0) {
        error_set(error, "cannot read %s: %s", input->name, input->failure);
        return NULL;
    }
    skip_byte_order_mark(input);
    return g_steal_pointer(&input);
}

Input *input_from_bytes(const char *name, Slice bytes)
{
    Input *input = input_new(name, bytes.length);
    memcpy(input->buffer, bytes.start, bytes.length);
    input->end = bytes.length;
    input->at_end = true;
    skip_byte_order_mark(input);
    return input;
}

void input_free(Input *input)
{
    if (!input)
        return;
    if (input->file)
        gzclose(input->file);
    g_free(input->buffer);
    g_free(input->name);
    g_free(input);
}

const char *input_name(const Input *input)
{
    return input->name;
}

Slice input_peek(const Input *input)
{
    return (Slice){input->buffer + input->start, input->end - input->start};
}

bool input_next_bytes(Input *input, Slice *bytes)
{
    if (input->start == input->end && !input->at_end)
        refill(input);
    *bytes = input_peek(input);
    input->start = input->end;
    return bytes->length > 0;
}

bool input_next_block(Input *input, Slice *block)
{
    for (;;) {
        Slice unread = input_peek(input);
        const char *newline = memrchr(unread.start, '\n', unread.length);
        if (newline) {
            *block = slice_between(unread.start, newline + 1);
            input->start += block->length;
            return true;
        }
        if (!input->at_end) {
            refill(input);
        } else if (input->failure || unread.length == 0) {
            return false;
        } else {
            input->buffer[input->end++] = '\n';
            input->has_partial_line = true;
        }
    }
}

bool input_next_line(Input *input, Slice *line)
{
    if (input->lines.length == 0 && !input_next_block(input, &input->lines))
        return false;
    *line = slice_take_until(&input->lines, '\n');
    if (line->length > 0 && line->start[line->length - 1] == '\r')
        line->length--;
    input->line_number++;
    return true;
}

size_t input_line_number(const Input *input)
{
    return input->line_number;
}

bool input_is_at_partial_line(const Input *input)
{
    return input->has_partial_line;
}

bool input_is_cut_gzip(const Input *input)
{
    return input->is_cut_gzip;
}

bool input_check(const Input *input, size_t lines_read, GError **error)
{
    if (input->failure)
        return error_set_at(error, input->name, lines_read + 1, "%s", input->failure);
    return true;
}

bool input_blame_line(const Input *input, GError **error)
{
    g_prefix_error(error, "%s:%zu: ", input->name, input->line_number);
    return false;
}

GString *input_read_all(Input *input, size_t limit, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    for (Slice bytes; text->len <= limit && input_next_bytes(input, &bytes);)
        g_string_append_len(text, bytes.start, (gssize)bytes.length);
    if (text->len > limit) {
        error_set(error, "%s is larger than the limit of %zu MiB for its format", input->name,
                  limit >> 20);
        return NULL;
    }
    size_t line_count = slice_count((Slice){text->str, text->len}, '\n');
    return input_check(input, line_count, error) ? g_steal_pointer(&text) : NULL;
}

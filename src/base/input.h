/* Reads a file or standard input, plain or gzip, in bounded memory. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

enum {
    INPUT_LINE_LIMIT = 16 << 20,
    /* So many bytes past the end of a block may be read, which lets parsers load whole words. */
    INPUT_PADDING = 64,
};

typedef struct Input Input;

/* "-" is standard input. A UTF-8 byte order mark is passed over. */
Input *input_open(const char *path, GError **error);

/* Reads a copy of `bytes`. */
Input *input_from_bytes(const char *name, Slice bytes);

void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

const char *input_name(const Input *input);

/* The start of the input, to recognise its format by. Valid until the first read. */
Slice input_peek(const Input *input);

/*
 * The three ways to read. Each returns false at the end and after a failure, which input_check
 * tells apart. What they give is valid until the next call.
 */
bool input_next_bytes(Input *input, Slice *bytes);

/* One or more whole lines. The last ends in '\n', even where the file's does not. */
bool input_next_block(Input *input, Slice *block);

/* One line, without its LF or CRLF. */
bool input_next_line(Input *input, Slice *line);

/* The number of the line that input_next_line gave last. */
size_t input_line_number(const Input *input);

/* True once the last block has come, if it is a line that had no line end. */
bool input_is_at_partial_line(const Input *input);

/* True if reading stopped only because gzip data ends too soon. */
bool input_is_cut_gzip(const Input *input);

/* Fails if reading stopped early, after `lines_read` whole lines. */
bool input_check(const Input *input, size_t lines_read, GError **error);

/* Puts the file and the last line's number before an error that is already set. Returns false. */
bool input_blame_line(const Input *input, GError **error);

/* For formats that cannot be streamed. `limit` is a whole number of MiB, in bytes. */
GString *input_read_all(Input *input, size_t limit, GError **error);

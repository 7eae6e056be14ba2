/* Cuts a stream that arrives in pieces into lines, in bounded memory. */
#pragma once

#include "base/slice.h"

/* Of a longer line, only the start is passed on. */
enum { LINE_BUFFER_LIMIT = 1 << 20 };

typedef void LineHandler(Slice line, void *context);

typedef struct {
    GString *partial;
    LineHandler *handle;
    void *context;
} LineBuffer;

LineBuffer line_buffer_make(LineHandler *handle, void *context);
void line_buffer_clear(LineBuffer *buffer);

void line_buffer_feed(LineBuffer *buffer, Slice bytes);

/* Passes on a last line that has no line end. */
void line_buffer_flush(LineBuffer *buffer);

#include "base/line_buffer.h"

LineBuffer line_buffer_make(LineHandler *handle, void *context)
{
    return (LineBuffer){g_string_new(""), handle, context};
}

void line_buffer_clear(LineBuffer *buffer)
{
    g_string_free(buffer->partial, TRUE);
}

static void pass_on(LineBuffer *buffer)
{
    buffer->handle((Slice){buffer->partial->str, buffer->partial->len}, buffer->context);
    g_string_truncate(buffer->partial, 0);
}

void line_buffer_feed(LineBuffer *buffer, Slice bytes)
{
    while (bytes.length > 0) {
        size_t available = bytes.length;
        Slice piece = slice_take_until(&bytes, '\n');
        size_t room = LINE_BUFFER_LIMIT - buffer->partial->len;
        g_string_append_len(buffer->partial, piece.start, (gssize)MIN(piece.length, room));
        if (piece.length < available)
            pass_on(buffer);
    }
}

void line_buffer_flush(LineBuffer *buffer)
{
    if (buffer->partial->len > 0)
        pass_on(buffer);
}

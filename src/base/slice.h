/* A borrowed run of bytes, with no terminating NUL. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t length;
} Slice;

static inline Slice slice_of(const char *text)
{
    return (Slice){text, strlen(text)};
}

static inline Slice slice_between(const char *start, const char *end)
{
    return (Slice){start, (size_t)(end - start)};
}

static inline Slice slice_skip(Slice slice, size_t count)
{
    return (Slice){slice.start + count, slice.length - count};
}

static inline bool slice_starts_with(Slice slice, const char *prefix)
{
    size_t length = strlen(prefix);
    return slice.length >= length && memcmp(slice.start, prefix, length) == 0;
}

static inline bool slice_equals(Slice slice, const char *text)
{
    return slice.length == strlen(text) && slice_starts_with(slice, text);
}

static inline bool slice_contains(Slice slice, const char *text)
{
    return memmem(slice.start, slice.length, text, strlen(text)) != NULL;
}

static inline size_t slice_count(Slice slice, char wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < slice.length; i++)
        count += slice.start[i] == wanted;
    return count;
}

/* Removes `prefix` if the slice starts with it. */
static inline bool slice_take_prefix(Slice *slice, const char *prefix)
{
    if (!slice_starts_with(*slice, prefix))
        return false;
    *slice = slice_skip(*slice, strlen(prefix));
    return true;
}

/* Removes and returns what stands before the first `separator`, or all that is left. */
static inline Slice slice_take_until(Slice *slice, char separator)
{
    const char *found = memchr(slice->start, separator, slice->length);
    Slice head = found ? slice_between(slice->start, found) : *slice;
    *slice = slice_skip(*slice, found ? head.length + 1 : head.length);
    return head;
}

static inline Slice slice_trim(Slice slice)
{
    while (slice.length > 0 && g_ascii_isspace(slice.start[0]))
        slice = slice_skip(slice, 1);
    while (slice.length > 0 && g_ascii_isspace(slice.start[slice.length - 1]))
        slice.length--;
    return slice;
}

static inline char *slice_copy(Slice slice)
{
    return g_strndup(slice.start, slice.length);
}

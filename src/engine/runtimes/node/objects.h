/* Reads V8's objects. Any word may be passed for one, and what cannot be read is 0 or empty. */
#pragma once

#include "engine/runtimes/node/layout.h"
#include "engine/runtimes/node/source_lines.h"

enum { V8_ARRAY_LENGTH = 8, V8_ARRAY_DATA = 16 };

Addr v8_field(Addr object, size_t offset);

/* The instance type, or -1 for what is no object. */
int v8_type(Addr object);

static inline int32_t v8_small_integer(Addr word)
{
    return (int32_t)(word >> 32);
}

/* A weak reference gives its object. */
Addr v8_element(Addr array, size_t index);

/* Those of a ByteArray. */
const uint8_t *v8_bytes(Addr array, size_t *size);

/* Empty for a string that is still in pieces. */
SourceText v8_flat_text(Addr string);

/* Copies as much as fits, in UTF-8. */
void v8_read_string(Addr string, char *text, size_t size);

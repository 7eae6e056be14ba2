/* Reads V8's table from machine code to a script's text. It needs nothing of valgrind. */
#pragma once

#include "engine/core/basics.h"

/* Each is -1 for none. */
typedef struct {
    int32_t offset;   /* in the text */
    int32_t inlining; /* the number of the inlined call that it is in */
} SourcePosition;

SourcePosition source_position_unpack(uint64_t bits);

/*
 * The first entry is for the code that makes the frame, and gives none. Since V8 14, the distance
 * of an entry `has_flags` in its two lowest bits, and before that one in its sign.
 */
SourcePosition position_table_find(const uint8_t *table, size_t size, bool has_flags,
                                   uint64_t code_offset);

/* Finds the lines of a script's text. It needs nothing of valgrind. */
#pragma once

#include "engine/core/basics.h"

typedef struct {
    const void *characters;
    size_t length;
    bool is_wide; /* each has two bytes */
} SourceText;

/* 0 past its end. */
static inline uint32_t source_text_at(SourceText text, size_t index)
{
    return !text.characters || index >= text.length ? 0
           : text.is_wide                           ? ((const uint16_t *)text.characters)[index]
                                                    : ((const uint8_t *)text.characters)[index];
}

/* The text from this offset on comes from this line of the file. */
typedef struct {
    uint32_t offset, line;
} LineStart;

/*
 * Returns their number, and fills `starts` unless that is NULL. If it `follows_map`, they are those
 * of the first file of a source map at the text's end, where there is one.
 */
size_t source_lines_find(SourceText text, bool follows_map, LineStart *starts);

/* 0 if there is none. */
uint32_t source_lines_at(const LineStart *starts, size_t count, uint32_t offset);

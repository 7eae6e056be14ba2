/* UTF-8 text that came from users and their programs. */
#pragma once

#include "base/slice.h"

#include <stdio.h>

/*
 * Valid UTF-8, with each control character and direction mark spelled out as \xNN so that no
 * terminal obeys it. Direction marks are Unicode's bidirectional controls.
 */
char *text_printable(Slice text);

/* True if text_printable would change nothing but direction marks, which a name may hold. */
bool text_is_printable(const char *text);

bool text_has_direction_mark(Slice text);

/* As text_printable, but it leaves all else as it is. */
char *text_spell_direction_marks(const char *text);

/* True for valid UTF-8 without a NUL. */
bool text_is_utf8(Slice text);

/* The start of `text`, printable and short enough to quote in a message. */
char *text_excerpt(Slice text);

/* The number of terminal columns that printable text takes. */
size_t text_width(const char *text);

/* Printable text cut to `width` columns, with "..." in place of its middle. */
char *text_shorten(const char *text, size_t width);

/* Words as one line, with no control character, that a shell reads back as the same words. */
char *text_join_words(char *const *words);

/* Writes text so that it stays text in HTML and SVG, also in a quoted attribute. */
void text_write_markup(FILE *stream, const char *text);

/* A tree sorted by name, which frees its names and values with g_free. */
GTree *name_tree_new(void);

/* NULL and "" both mean that there is no text. */
static inline bool text_is_empty(const char *text)
{
    return !text || !*text;
}

/* Frees `*target`, and gives it `text` to own. */
static inline void text_replace(char **target, char *text)
{
    g_free(*target);
    *target = text;
}

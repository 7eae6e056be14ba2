#pragma once

#include <stdio.h>

/* Writes users' text so that it stays text in HTML and SVG, also in a quoted attribute. */
void markup_write(FILE *stream, const char *text);

/* Writes the HTML report of a timeline. */
#pragma once

#include "model/timeline.h"

#include <stdio.h>

/* One page that needs no other file. Without its script, only hovering and filtering are lost. */
void render_html(FILE *stream, const Timeline *timeline, const char *title);

/* The headings under which a command with many options lists them. */
#pragma once

#include "cli/command.h"

/* Brings those of one heading together. */
void options_sort_by_section(GPtrArray *options);

const char *option_heading(const GPtrArray *options, size_t index);

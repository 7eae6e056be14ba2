/* Strings, of which some lie in the program's memory and so may not be readable. */
#pragma once

#include "engine/core/core.h"

/* What follows `prefix` in `text`, or NULL. */
const char *skip_prefix(const char *text, const char *prefix);

bool has_suffix(const char *text, const char *suffix);

/* What follows the last slash. */
const char *file_name_of(const char *path);

bool is_readable(Addr address, size_t size);

/* Copies as much of a string as fits and can be read. */
void read_string(Addr address, char *text, size_t size);

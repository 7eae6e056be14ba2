/* Errors travel up to the command line as GError; nothing below it prints. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

/* Each of these returns false, so that a failing function can return its result. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The message starts with "FILE:LINE: ". */
bool error_set_at(GError **error, const char *file, size_t line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The message ends with the text of errno. */
bool error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

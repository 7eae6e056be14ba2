/* How one CSV history is laid out, after whatever a spreadsheet has done to it. */
#pragma once

#include "model/result.h"

enum { HISTORY_COLUMN_LIMIT = 1024 };

typedef struct {
    char separator;
    const char *line_end;
    size_t header_line; /* title rows may stand above it */
    size_t body_offset;
    size_t column_count;
    const ResultField *fields[HISTORY_COLUMN_LIMIT]; /* NULL for a column of the user's own */
} HistoryForm;

/* The form of a new file. */
void history_form_init(HistoryForm *form);

/* True if a line in `start` names the benchmark column and a column of numbers. */
bool history_form_recognises(Slice start);

bool history_form_read(Slice start, const char *path, HistoryForm *form, GError **error);

bool history_form_is_usable(const HistoryForm *form);
bool history_form_has(const HistoryForm *form, const char *column);

void history_form_append_header(const HistoryForm *form, GString *text);
void history_form_append_row(const HistoryForm *form, const Result *result, GString *text);

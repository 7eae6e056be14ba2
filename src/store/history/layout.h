/* Detects a CSV history's header, separator and line end, whatever a spreadsheet has done to it. */
#pragma once

#include "model/rows/result.h"

enum { HISTORY_COLUMN_LIMIT = 1024, HISTORY_HEADER_LIMIT = 128 << 10 };

typedef struct {
    char separator;
    const char *line_end;
    size_t header_line; /* title rows may stand above it */
    size_t header_offset, body_offset;
    size_t column_count;
    const ResultField *fields[HISTORY_COLUMN_LIMIT]; /* NULL for an extra column */
    uint32_t name_ends[HISTORY_COLUMN_LIMIT];        /* in `extra_names`, of each column's name */
    char extra_names[HISTORY_HEADER_LIMIT];
} HistoryLayout;

/* The layout of a new file. */
void history_layout_init(HistoryLayout *layout);

/* True if a line in `start` names the benchmark column and a column of numbers. */
bool history_layout_recognises(Slice start);

bool history_layout_read(Slice start, const char *path, HistoryLayout *layout, GError **error);

/* Columns must be named from left to right. */
void history_layout_name_column(HistoryLayout *layout, size_t column, Slice name);

/* "" for a column that has a field. */
const char *history_layout_extra_name(const HistoryLayout *layout, size_t column);

const char *history_layout_column_name(const HistoryLayout *layout, size_t column);

/* `column_count` if no column has this name. */
size_t history_layout_find(const HistoryLayout *layout, const char *name);

/* Adds it at the end. False if it is there already, or if the layout is full. */
bool history_layout_add_column(HistoryLayout *layout, const char *name);

/* The name of a field that has two columns, or NULL. */
const char *history_layout_find_repeated(const HistoryLayout *layout);
#define HISTORY_REPEATED_COLUMN "two columns are named %s; rename or remove one"

bool history_layout_is_usable(const HistoryLayout *layout);
bool history_layout_has(const HistoryLayout *layout, const char *name);

/* Some programs leave out empty cells at the end of a line. A missing number means a torn row. */
bool history_layout_may_be_left_out(const HistoryLayout *layout, size_t column);

void history_layout_append_header(const HistoryLayout *layout, GString *text);

/* Appends the separator or line end that follows this column. */
void history_layout_end_field(const HistoryLayout *layout, size_t column, GString *text);

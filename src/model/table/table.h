/* A table of typed cells. Commands produce tables, and renderers print them. */
#pragma once

#include "base/number.h"

typedef enum {
    COLUMN_TEXT,
    COLUMN_TIME,     /* a number: seconds since 1970 */
    COLUMN_NUMBER,   /* a whole number */
    COLUMN_CHANGE,   /* a whole number that people read with its sign */
    COLUMN_SHARE,    /* a real: a percentage */
    COLUMN_PERCENT,  /* a real: a percentage that people read with its sign */
    COLUMN_REAL,     /* a real with no unit */
    COLUMN_COUNTERS, /* text in the form of model/rows/counters.h */
} ColumnType;

typedef struct {
    const char *name;
    ColumnType type;
    bool optional; /* left out where a terminal is too narrow */
} Column;

/* A missing value is "", NO_NUMBER or NAN. */
typedef union {
    const char *text;
    int64_t number;
    double real;
} Cell;

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_STRONG } Tone;

typedef struct {
    const char *name; /* the key in JSON, or the heading that people see; may be "" */
    GArray *columns;  /* of Column; a table with none is just its heading */
    GArray *cells;    /* of Cell, row after row */
    GArray *tones;    /* of Tone, for the first rows */
    const char *footnote;
    GStringChunk *strings;
} Table;

/* Copies the name and the columns. */
Table *table_new(const char *name, const Column *columns, size_t column_count);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

void table_add_column(Table *table, Column column);

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
void table_add_text_columns(Table *table, const char *const *names);

/* A line that people see right under the table. */
void table_set_footnote(Table *table, const char *lead, const char *text);

/* Each fills the next cell, from left to right and then down. Text is copied, and may be NULL. */
void table_add_text(Table *table, const char *text);
void table_add_number(Table *table, int64_t number);
void table_add_real(Table *table, double real);
/* Whichever of those suits the column. */
void table_add_cell(Table *table, Cell cell);

/* The four columns before, after, change and percent, and their cells. */
void table_add_change_columns(Table *table);
void table_add_change(Table *table, int64_t before, int64_t after);

/* Fills the rest of the row with missing values. */
void table_end_row(Table *table);

/* Sets the tone of the last whole row. */
void table_set_tone(Table *table, Tone tone);

size_t table_row_count(const Table *table);
const Column *table_column(const Table *table, size_t column);
Cell table_cell(const Table *table, size_t row, size_t column);
Tone table_tone(const Table *table, size_t row);

bool column_is_text(const Column *column);

/* Appends a cell as a CSV field. */
void cell_append_csv(GString *line, ColumnType type, Cell cell);

/* A cell as people read it: printable, with grouped digits, signs and units. */
char *cell_display(ColumnType type, Cell cell);

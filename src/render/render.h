/* The formats in which a report is printed. */
#pragma once

#include "model/table/report.h"
#include "model/table/sparse_table.h"

#include <stdio.h>

typedef struct {
    bool colour;
    size_t width; /* of the terminal, or 0 for no limit */
} RenderStyle;

/* Write errors are left in the stream's error flag. */
typedef void Renderer(FILE *stream, const Report *report, RenderStyle style);

Renderer render_text, render_csv, render_json, render_markdown;

/* Only for a report that has the table `verdicts`. */
Renderer render_junit;

/* Markdown that fits a comment on a pull request: long cells are shortened, and late rows left out.
 */
Renderer render_comment;

/* NULL if there is no such format. */
Renderer *renderer_find(const char *name);

void render_csv_header(FILE *stream, const Table *table);
void render_csv_rows(FILE *stream, const Table *table);
void render_csv_sparse(FILE *stream, const SparseTable *table);

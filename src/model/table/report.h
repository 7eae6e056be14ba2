/* A command's result: data tables for programs, and a view for people. */
#pragma once

#include "model/table/table.h"

typedef struct {
    GPtrArray *data; /* of Table, the main one first: for CSV and JSON */
    GPtrArray *view; /* of Table: for text and Markdown */
} Report;

Report *report_new(void);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* Each returns a new table that the report owns. */
Table *report_add_data(Report *report, const char *name, const Column *columns, size_t count);
Table *report_add_view(Report *report, const char *heading, const Column *columns, size_t count);

/* Adds a sentence to the view. */
void report_add_note(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Moves every table of `more` to the end of `report`. */
void report_take(Report *report, Report *more);

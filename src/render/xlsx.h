/* Excel workbooks. Present only where libxlsxwriter is. */
#pragma once

#include "model/table/sparse_table.h"

typedef struct Workbook Workbook;

/* A large workbook is streamed, which leaves its charts with no cached values. */
Workbook *xlsx_open(const char *path, bool is_large, GError **error);
/* Frees it. `name` is for messages. */
bool xlsx_close(Workbook *workbook, const char *name, GError **error);

/* A sheet named after the table, with a frozen header and filters. */
void xlsx_add_table(Workbook *workbook, const Table *table);
void xlsx_add_table_under(Workbook *workbook, const char *headline, const Table *table);
void xlsx_add_sparse_table(Workbook *workbook, const SparseTable *table);
/* More rows for the last sheet. Those past a sheet's limit go on in another. */
void xlsx_add_rows(Workbook *workbook, const Table *table);

/*
 * A sheet with a row of charts for each of `names`, and a column for each SparseTable. A chart
 * shows the table's column of that name over its first, which holds times.
 */
void xlsx_add_charts(Workbook *workbook, const GPtrArray *tables, const GPtrArray *names);

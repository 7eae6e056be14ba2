/* A table that holds only its filled cells, for one in which most may be empty. */
#pragma once

#include "model/table/table.h"

typedef struct {
    size_t column;
    Cell value; /* text is borrowed */
} SparseCell;

typedef struct {
    Table *sample; /* the name, the columns, and a row with the widest value of each */
    GArray *cells; /* of SparseCell, row after row; each row starts with a cell in column 0 */
    size_t row_count;
} SparseTable;

static inline void sparse_table_free(SparseTable *table)
{
    table_free(table->sample);
    g_array_unref(table->cells);
    g_free(table);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SparseTable, sparse_table_free)

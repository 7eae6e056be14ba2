#include "run/tool/process_table.h"

struct ProcessTable {
    GHashTable *records;
    size_t record_size;
};

ProcessTable *process_table_new(size_t record_size, GDestroyNotify free_record)
{
    ProcessTable *table = g_new(ProcessTable, 1);
    *table = (ProcessTable){g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_record),
                            record_size};
    return table;
}

void process_table_free(ProcessTable *table)
{
    g_hash_table_unref(table->records);
    g_free(table);
}

void *process_table_find(const ProcessTable *table, int64_t pid)
{
    return g_hash_table_lookup(table->records, &pid);
}

void *process_table_add(ProcessTable *table, int64_t pid)
{
    int64_t *record = g_malloc0(table->record_size);
    *record = pid;
    g_hash_table_replace(table->records, record, record);
    return record;
}

void process_table_remove(ProcessTable *table, int64_t pid)
{
    g_hash_table_remove(table->records, &pid);
}

GPtrArray *process_table_list(const ProcessTable *table)
{
    GPtrArray *records = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table->records);
    for (void *record; g_hash_table_iter_next(&iterator, NULL, &record);)
        g_ptr_array_add(records, record);
    return records;
}

/* A log reader's record of each running process, by process id. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct ProcessTable ProcessTable;

/* A record starts with `int64_t pid`. */
ProcessTable *process_table_new(size_t record_size, GDestroyNotify free_record);
void process_table_free(ProcessTable *table);

/* NULL if there is no such process. */
void *process_table_find(const ProcessTable *table, int64_t pid);

/* Returns a record that is zero but for its id. It takes the place of any other with that id. */
void *process_table_add(ProcessTable *table, int64_t pid);
void process_table_remove(ProcessTable *table, int64_t pid);

/* Borrows the records, in no special order. */
GPtrArray *process_table_list(const ProcessTable *table);

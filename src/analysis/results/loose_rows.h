/* Names the rows of logs and profiles, which are in no history, so that two files can be compared.
 */
#pragma once

#include "analysis/results/batch_picker.h"

/*
 * Adds a row that was read from the log or profile at `path`. A row with no command is named after
 * its file. That part is taken off, so that the rows of two files can be matched.
 */
bool loose_row_add(BatchPicker *picker, const Result *found, const char *path, GError **error);

/*
 * If each side has one row, gives both one name, so that they are compared whatever they are
 * called.
 */
void loose_rows_pair(Results *before, Results *after, const char *fallback_name);

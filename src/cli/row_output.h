/* Where the rows of `run` and `parse` go: to the history that -o names, to stdout, or both. */
#pragma once

#include "cli/command.h"
#include "model/rows/result.h"
#include "model/table/report.h"

extern const Option row_output_options[];

typedef struct RowOutput RowOutput;

RowOutput *row_output_open(const Settings *settings, GError **error);
void row_output_free(RowOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowOutput, row_output_free)

int64_t row_output_time(const RowOutput *output);

/* The file that the rows go to, from which they name their profiles; or "-". */
const char *row_output_file(const RowOutput *output);

/* False if people see only a summary of the rows. */
bool row_output_is_saved(const RowOutput *output);

/* Gives later rows its position and, if they are of its revision, its subject and author. */
void row_output_set_commit(RowOutput *output, const Result *columns);

/* Saves the rows at once, with the batch's time, and profile paths as seen from the history. */
bool row_output_add(RowOutput *output, const Results *rows, GError **error);

const Results *row_output_rows(const RowOutput *output);

/*
 * Prints what had to wait for the last row. In a view, `comparison` takes the summary's place; it
 * may be NULL, and is emptied. Returns `verdict` or, if that is no error and a row was not ok,
 * EXIT_BENCHMARK_FAILED.
 */
ExitCode row_output_finish(RowOutput *output, Report *comparison, ExitCode verdict);

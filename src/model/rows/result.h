/* One row of results, and the table of its columns. */
#pragma once

#include "base/input.h"
#include "model/metric.h"
#include "model/own_work.h"
#include "model/table/table.h"

typedef enum {
    STATUS_OK,
    STATUS_FAILED,
    STATUS_SIGNAL,
    STATUS_TIMEOUT,
    STATUS_INCOMPLETE,
    STATUS_UNBUILT,
    STATUS_COUNT
} Status;

extern const char *const status_names[STATUS_COUNT];

/* Text is never NULL. It is borrowed, except in a row from result_copy. */
typedef struct {
    int64_t time_utc;
    const char *benchmark;
    const char *phase; /* "" for the whole run */
    Status status;
    Counts counts;
    const char *counters;
    int64_t exit_code;
    int64_t processes;
    const char *output_hash;
    const char *revision;
    const char *label;
    const char *tool;
    const char *caches;
    const char *runtime;
    const char *libc;
    const char *host;
    const char *profile;
    const char *command;
    int64_t threads;
    int64_t thread_sleeps;
    const char *script;           /* packed as counters are */
    const char *setup;            /* see model/rows/setup.h */
    const char *subject, *author; /* of the commit; only in the row of a whole run */
    const char *position;         /* see model/rows/batch_order.h */

    /* These are no columns. */
    const char *extra_cells; /* in other columns of a history; see model/rows/extra_cells.h */
    bool time_lacks_seconds; /* a spreadsheet has cut it to the minute or the day */
    bool repeats_parent;     /* a forked process in a log, whose counts include its parent's */
    bool is_function;        /* a phase of --function, which may overlap the others */
} Result;

typedef GPtrArray Results; /* of Result, from result_copy */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, g_ptr_array_unref)

/* Receives rows one at a time. The row is valid only during the call. */
typedef bool ResultSink(const Result *result, void *context, GError **error);

typedef bool RowReader(Input *input, ResultSink *sink, void *context, GError **error);

typedef enum { FIELD_TEXT, FIELD_COUNTERS, FIELD_TIME, FIELD_NUMBER, FIELD_STATUS } FieldType;

typedef struct {
    const char *name;
    FieldType type;
    size_t offset;
} ResultField;

enum { RESULT_FIELD_COUNT = METRIC_COUNT + 24 };

/* In column order. */
extern const ResultField result_fields[RESULT_FIELD_COUNT];

/* Letter case does not matter, and a space or dash stands for '_'. NULL if there is none. */
const ResultField *result_field_find(Slice name);

bool result_field_is_metric(const ResultField *field);
ColumnType result_field_column_type(const ResultField *field);

Cell result_get(const Result *result, const ResultField *field);

/* For every field but the status. */
void result_set(Result *result, const ResultField *field, Cell cell);

/* STATUS_COUNT if there is no such status. Letter case does not matter. */
Status status_find(const char *name);

/* The `tool` of rows from statistics files, which leave out a counter that is 0. */
#define TOOL_SHADER_DB "shader-db"
#define TOOL_LLVM_STATS "llvm-stats"

bool result_omits_zero_counters(const Result *result);

/* True if its threads slept so often that their work may depend on time. */
bool result_has_racing_threads(const Result *result);

/* An ok row with nothing measured. */
Result result_blank(void);

/* The row and its text in one block, for g_free. Direction marks are spelled out, as in a file. */
Result *result_copy(const Result *result);

/* The same as a GCopyFunc. */
void *result_copy_item(const void *result, void *unused);

/* Between a name that the user gave a framework's file, and that of one of its benchmarks. */
#define BENCHMARK_NAME_SEPARATOR ": "

/* The phase of --phases that holds a script's own work, and its compilation. */
#define PHASE_OF_PHP_SCRIPT "script"

#define PHASE_OF_WARM_REQUEST "warm"

/* The value of the column `script`: the metrics among `counts` that have a default limit. */
char *result_pack_script(const Counts *counts);

/*
 * Fills `row` with the script's own work, as a phase of `whole`, from which it borrows its text.
 * False if that was not measured.
 */
bool result_script_row(const Result *whole, Result *row);

/* The benchmark's name, followed by the phase in brackets if there is one. */
char *result_title(const char *benchmark, const char *phase);

Results *results_new(void);

/* `row` may borrow its text from the row that it replaces. */
void results_replace(Results *results, size_t index, const Result *row);

/* A ResultSink that copies each row into the Results in `context`. */
bool results_collect(const Result *result, void *context, GError **error);

/* The "results" table. */
Table *results_table(const Results *results);

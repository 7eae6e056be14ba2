/* Splits the lines of a valgrind log, and reads the summary of counts at its end. */
#pragma once

#include "base/error.h"
#include "model/metric.h"

typedef enum {
    LOG_UNMARKED, /* the program's own output, or a pasted summary */
    LOG_MESSAGE,  /* ==PID== */
    LOG_DEBUG,    /* --PID-- */
    LOG_CLIENT,   /* **PID**, printed at the program's request */
} LogSource;

typedef struct {
    LogSource source;
    int64_t pid; /* 0 on an unmarked line */
    Slice text;  /* what follows the mark */
} LogLine;

LogLine log_line_split(Slice line);

/* What a line says about the process, other than counts. */
typedef enum {
    NOTICE_NONE,
    NOTICE_BANNER,     /* a program starts; the detail is the tool, such as "Cachegrind" */
    NOTICE_VERSION,    /* the detail is valgrind's version */
    NOTICE_COMMAND,    /* the detail is the command line */
    NOTICE_SIGNAL,     /* the process is dying; the detail is the signal's number */
    NOTICE_NO_PROFILE, /* valgrind could not write its profile, and its counts are wrong */
    NOTICE_SETUID,     /* valgrind refused to run a program; the detail is its path */
} Notice;

Notice log_line_notice(LogLine line, Slice *detail);

/* One process's summary, as far as it has been read. */
typedef struct {
    Counts counts;
    size_t rows_passed; /* how many of the summary's rows can no longer come */
    bool has_old_labels;
} Summary;

typedef enum {
    SUMMARY_NO_ROW,
    SUMMARY_ROW_ADDED,
    SUMMARY_IS_OVER, /* the row belongs to a new summary, and was not added */
    SUMMARY_DAMAGED, /* the error says how */
} SummaryStep;

Summary summary_empty(void);
SummaryStep summary_add(Summary *summary, LogLine line, GError **error);

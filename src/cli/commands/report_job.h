/* What the writers of `benchcli report` are given. */
#pragma once

#include "base/output.h"
#include "cli/gate.h"
#include "model/rows/counters.h"
#include "model/rows/trend_summary.h"

typedef struct {
    const char *history;
    const char *name; /* of the report */
    const Gate *gate;
    const char *metric; /* from --metric, or NULL */
    const Timeline *timeline;
    const TrendSummary *summary; /* not for a .csv */
    const char *repository;      /* the work tree that has its commits, or NULL */
    Output *output;
    GHashTable *titles; /* only for a .csv: of each benchmark and phase, whatever --filter says */
    /* Only for a workbook: */
    size_t row_count;
    Counters *counters; /* every name in the history */
} ReportJob;

bool report_may_replace(const ReportJob *job, GError **error);

/* If the file is a page that cannot show whether it was edited, this copies it to FILE.old. */
bool report_keep_doubtful_page(const ReportJob *job, GError **error);

typedef bool ReportWriter(const ReportJob *job, GError **error);

ReportWriter report_write_html;

/* It may start the command `words` again in another program, and then does not return. */
ReportWriter *report_find_xlsx_writer(char *const *words, GError **error);

/*
 * Refuses if the file has a batch of `table`, and other text in place of its revision or of a
 * benchmark's name.
 */
bool report_may_replace_table(const ReportJob *job, Slice table, GError **error);

/* The layout of the table `verdicts`, for the code that fills it and the code that reads it. */
#pragma once

#include "model/table/report.h"

enum { VERDICTS_BENCHMARK, VERDICTS_RESULT, VERDICTS_MESSAGE, VERDICTS_FILE, VERDICTS_LINE };

#define RESULT_PASSED "passed"
#define RESULT_SKIPPED "skipped"
#define RESULT_REGRESSION "regression"
#define RESULT_ERROR "error"

Table *verdicts_add(Report *report);

/* The report must have the table. */
Table *verdicts_find(const Report *report);

/* For a fault that is not one benchmark's. */
void verdicts_add_error(Report *report, const char *name, const char *message);

/* What `run` and `parse` print: the rows themselves, and a summary of them for people. */
#pragma once

#include "model/report.h"
#include "model/result.h"

void overview_report(const Results *rows, Report *report);

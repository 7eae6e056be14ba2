/* Reads the rows that `benchcli run --format json` printed. */
#pragma once

#include "model/rows/result.h"

bool results_json_recognises(Slice start);
RowReader results_json_read;

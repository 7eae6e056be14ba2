/* Reads a plain text file of counters. */
#pragma once

#include "model/rows/result.h"

/* Gives one row of counters from lines such as "nodes=12", "nodes: 12" or "nodes 12". */
RowReader counter_lines_read;

/* The one reader of CSV histories, also of those that have been through a spreadsheet. */
#pragma once

#include "model/rows/result.h"

/* Streams the rows. They may come in any order; without a time column, their time is NO_NUMBER. */
RowReader history_read;

/* Text in a CSV field, kept from being run as a spreadsheet formula. */
#pragma once

#include "base/slice.h"

/* Appends `text`, quoted where it needs to be, with an apostrophe before a would-be formula. */
void csv_field_append(GString *line, const char *text);

/* Takes off the apostrophe that csv_field_append put on. */
const char *csv_field_unguard(const char *text);

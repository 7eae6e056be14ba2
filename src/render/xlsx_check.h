/* Looks into a finished workbook, which is a zip file of XML parts. */
#pragma once

#include <stdbool.h>

/* True if no part is cut short. libxlsxwriter does not notice when its temporary files are. */
bool xlsx_is_whole(const char *path);

/* True if benchcli wrote it, and no spreadsheet has saved it since. */
bool xlsx_is_report(const char *path);

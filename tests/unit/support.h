#pragma once

#include "model/profile/profile.h"
#include "model/rows/result.h"

#include <criterion/criterion.h>

/* The rows that `read` finds in `text`, which must be good. */
Results *rows_from(RowReader *read, const char *text);

/* Asserts that `read` refuses `text` with a message that holds `cause`. */
void assert_refused(RowReader *read, const char *text, const char *cause);

Profile *profile_from(const char *text, ProfileDetail detail);

void assert_error_has(const GError *error, const char *cause);

static inline const Result *row_at(const Results *rows, size_t index)
{
    cr_assert_lt(index, rows->len);
    return rows->pdata[index];
}

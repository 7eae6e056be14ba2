/*
 * For `merge`: tells whether a row is one that the history has already.
 *
 * A row is known by the time at which its invocation began, its benchmark and phase, and what it
 * measured. A row that gets another time, as a shard does, keeps the first in the extra column
 * `invocation`. So it is known again, and is never mistaken for a later run with equal counts.
 */
#pragma once

#include "analysis/results/shards.h"

enum { MINUTE = 60 };

/* When the row's invocation began, whatever time the row has now. */
int64_t row_invocation(const Result *row);
bool row_has_only_day(const Result *row);
Result *row_copy_with_time(const Result *original, int64_t time);

/* True if it has a label, revision or extra cell that the known row lacks. */
bool row_was_edited(const Result *row, const Result *known);
bool rows_differ_only_in_values(const Result *a, const Result *b);

typedef struct KnownRows KnownRows;

KnownRows *known_rows_new(void);
void known_rows_free(KnownRows *index);

/* Borrows the row. `claimant` is its batch, or NULL for a row of the history. */
void known_rows_add(KnownRows *index, const Result *row, const FileBatch *claimant);

/*
 * The known row that is this one, or NULL. Repeated runs give equal rows, so a batch gets each
 * known row only once. `*rival` is set if a different row stands in this one's place.
 */
const Result *known_rows_claim(KnownRows *index, const FileBatch *batch, const Result *row,
                               const Result **rival);
void known_rows_release_claims(KnownRows *index);

/* True if a row of its benchmark and phase, which the batch has not claimed, has that time. */
bool known_rows_has_other_at(KnownRows *index, const FileBatch *batch, const Result *row,
                             int64_t time);

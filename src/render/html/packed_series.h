/*
 * Whole numbers by batch, as short text for the page's script; report_data.js reads it. A token is
 * a number: digits of base 48, and a last character with a digit of base 11 and the token's kind.
 * The kinds are a rise and a fall from the last value, and so many batches with that value or with
 * none.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GString *text;
    size_t next_batch, repeats;
    int64_t last;
} PackedSeries;

PackedSeries packed_series_start(void);

/* In the order of the batches. */
void packed_series_add(PackedSeries *series, size_t batch, int64_t value);

char *packed_series_finish(PackedSeries *series);

/* The characters, in the order of their values. */
extern const char packed_series_alphabet[];

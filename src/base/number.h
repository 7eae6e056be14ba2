/* Whole numbers and percentages, read and written the same way in every locale. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

/* Stands for a value that was not measured, which is not the same as 0. */
#define NO_NUMBER INT64_MIN

typedef struct {
    char text[48];
} NumberText;

/* Reads an optional sign and digits, and nothing else. Fails on overflow. */
bool number_parse(Slice text, int64_t *value);

/* Takes the next word off `words`, and gives its value, or 0. */
int64_t number_take_word(Slice *words);

/* As number_parse, and passes over commas. */
bool number_parse_grouped(Slice text, int64_t *value);

/* In decimal, with no grouping. */
NumberText number_plain(int64_t value);

/* 1234567 becomes "1,234,567". */
NumberText number_grouped(int64_t value);

/* 100 x part / whole, or NAN where that has no meaning. */
double number_share(int64_t part, int64_t whole);

/* The change in percent of the size of `before`, or NAN for a change from 0. */
double number_percent_change(int64_t before, int64_t after);

/* after - before, held within the range of measured values. */
int64_t number_difference(int64_t before, int64_t after);

/* For qsort, of two int64_t. */
int number_compare(const void *left, const void *right);

/* Sorts `values`. Of two middle values it gives the mean, rounded down. */
int64_t number_median(int64_t *values, size_t count);

/* The "s" that a count of things needs. */
const char *number_plural(size_t count);

/* The nearest whole number to this share of `number`, where the share is from 0 to 1. */
int64_t number_scale(int64_t number, double share);

/* The sum, held at the largest number of either sign. */
int64_t number_add_saturating(int64_t first, int64_t second);

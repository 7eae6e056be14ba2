/* A function that accounts for part of a change in one metric. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    char *function;
    char *file;
    char *object;
    char *place;   /* the file or object without its folder; may be "" */
    uint32_t line; /* in that file, which changed most; or 0 */
    char *callee;  /* the function under that line that has most of its change, or NULL */
    char *data; /* the data behind it, as in "`struct order` grew from 64 to 136 bytes"; or NULL */
    int64_t before, after;
    double share;      /* of the whole change */
    int small_percent; /* of the same, if it is the first cause and its line has under half; or 0 */
} Cause;

/* What one function has gained or lost. */
typedef struct {
    char *function;
    int64_t change;
} FunctionChange;

GArray *function_changes_new(void);

/* An empty array of Cause, which owns their strings. */
GArray *causes_new(void);

Cause cause_copy(const Cause *cause);

/* "Stock::has, stock.php:13, in in_array", or without a line "walk (calls.c)" */
char *cause_title(const Cause *cause);

/* A function that accounts for part of a change in one metric. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    char *function;
    char *file;
    char *object;
    char *place; /* the file or object without its folder; may be "" */
    int64_t before, after;
    double share; /* of the change in the whole profile */
    char *caller; /* of one of PHP's built-in functions, or NULL */
} Cause;

/* An empty array of Cause, which owns their strings. */
GArray *causes_new(void);

/* "walk (calls.c)" or "in_array, from lookup" */
char *cause_title(const Cause *cause);

/* A suite's parameters, such as "size = 10, 100", and the {size} that stands for each value. */
#pragma once

#include "model/settings.h"

typedef struct {
    char *name;
    GPtrArray *values;
    const Setting *setting;
    size_t current; /* the value that parameters_fill puts in */
    bool is_used;   /* set by parameters_fill */
} Parameter;

/* An array of Parameter, from the `parameter` settings. Of two with one name, the last wins. */
GPtrArray *parameters_new(const Settings *settings, GError **error);

/* `text` with each {name} replaced. A {name} that is no parameter is an error. */
char *parameters_fill(GPtrArray *parameters, const char *text, GError **error);

/* Moves the used parameters to their next combination. False after the last. */
bool parameters_advance(GPtrArray *parameters);

/* The suite key `was`: rows that a benchmark has under an earlier name are read as its own. */
#pragma once

#include "model/rows/result.h"
#include "model/settings.h"

typedef GHashTable FormerNames; /* from each to the present name */

FormerNames *former_names_new(void);
void former_names_add(FormerNames *names, const char *present, const Settings *settings);

/* The context of former_names_pass_on. */
typedef struct {
    FormerNames *names;
    ResultSink *sink;
    void *context;
} RenamingSink;

/* A ResultSink that hands each row to another, under its present name. */
bool former_names_pass_on(const Result *row, void *renaming_sink, GError **error);

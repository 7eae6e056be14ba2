/* The benchmarks of a suite file, with defaults applied and parameters expanded. */
#pragma once

#include "base/input.h"
#include "model/settings.h"

#define SUITE_USUAL_NAME "benchcli.ini"

typedef struct {
    char *name;
    char *origin;
    /* Either `script` or `command`, and always `folder`. Paths are absolute. */
    Settings *settings;
    char *parameters;       /* those whose values are numbers, packed as a Setup */
    bool needs_interpreter; /* its `interpreter` is more than a default for all */
} SuiteEntry;

/* Each gives an array of SuiteEntry that is not empty. */
GPtrArray *suite_read(Input *input, GError **error);
GPtrArray *suite_load(const char *path, GError **error);

bool suite_is_named(const char *path);

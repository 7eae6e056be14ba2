/* The phpbench.json that governs a file, with the files that it includes. */
#pragma once

#include "base/error.h"

#include <jansson.h>

typedef struct {
    char *path;     /* NULL if there is none */
    char *folder;   /* of the path, or "" */
    json_t *runner; /* the settings named runner.*, without that prefix; their types are checked */
} PhpbenchConfig;

/* The nearest one above `file`, which is an absolute path. `config` needs clearing either way. */
bool phpbench_config_load(PhpbenchConfig *config, const char *file, GError **error);
void phpbench_config_clear(PhpbenchConfig *config);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PhpbenchConfig, phpbench_config_clear)

/* NULL if it is not set. */
const char *phpbench_config_text(const PhpbenchConfig *config, const char *name);

/* The file to load before `file`, or "". */
char *phpbench_config_bootstrap(const PhpbenchConfig *config, const char *file);

/* Whether phpbench, searching a folder, would look for a class in the file. */
bool phpbench_searches(const char *file);

/* A setting that may be one value or a list, as a new list. `value` may be NULL. */
json_t *phpbench_list_of(json_t *value);

/* Asks PHP for its extensions and settings, beside the first run, so that no run waits for that. */
#pragma once

#include "model/rows/setup.h"
#include "run/plan/program.h"
#include "run/process/work_tree.h"

#include <stdint.h>

typedef struct PhpSetup PhpSetup;

/* Makes a table of PhpSetup, so that each PHP is asked once. */
GHashTable *php_setups_new(void);

/* The table owns the result. `folder` may be NULL. */
PhpSetup *php_setup_find(GHashTable *table, const Program *program, char **environment,
                         const char *folder, CheckoutPaths checkout);

/* Each may be called from any thread. The second waits for the answer. */
void php_setup_start(PhpSetup *php);
void php_setup_describe(PhpSetup *php, Setup *setup);

/*
 * In place of php_setup_start, with the hash of the files that a run's PHP has read to start. It
 * asks only if no answer is kept for those, with the same options and environment.
 */
void php_setup_recall(PhpSetup *php, uint64_t start_files);

/* Whether opcache keeps compiled scripts in a folder outside the work tree. It waits likewise. */
bool php_setup_shares_file_cache(PhpSetup *php);

bool php_setup_lacks_opcache(PhpSetup *php);
bool php_setup_has_xdebug(PhpSetup *php);

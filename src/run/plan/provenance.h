/* Finds a row's revision, runtime, libc and host. Each function returns "" if it cannot tell. */
#pragma once

#include "run/plan/program.h"

/* The top of the git work tree that holds `folder`, or NULL. */
char *provenance_work_tree(const char *folder);

/* "g1a2b3c4d5e6f", with "-dirty" if a tracked file other than `own_output` has changed. */
char *provenance_revision(const char *work_tree, const char *own_output);

/* "php-8.2.37" */
char *provenance_runtime(const Program *program, char **environment);

/* "glibc-2.36" */
char *provenance_libc(void);

/* Finds a row's revision, runtime, libc and host. Each function returns "" if it cannot tell. */
#pragma once

#include "run/plan/program.h"

/* The top of the git work tree that holds `folder`, or NULL. */
char *provenance_work_tree(const char *folder);

/*
 * "g1a2b3c4d5e6f", with "-dirty" if a tracked file other than `own_output` has changed. If git
 * fails, `*complaint` gets what it said.
 */
char *provenance_revision(const char *work_tree, const char *own_output, char **complaint);

/* "php-8.2.37" */
char *provenance_runtime(const Program *program, char **environment);

/* "glibc-2.36" or "musl-1.2.3", for an executable that is linked dynamically. */
char *provenance_libc(const char *executable);

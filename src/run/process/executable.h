/* Finding programs as a shell does. A `folder` is where relative paths start; NULL for this one. */
#pragma once

#include <stdbool.h>

#define STANDARD_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

char *path_resolve_from(const char *path, const char *folder);

/* Each gives an absolute path, or NULL if there is no such executable. */
char *executable_at(const char *path, const char *folder);
char *executable_find(const char *name, const char *search_path, const char *folder);

typedef struct {
    char bytes[257]; /* the kernel reads no more of a #! line */
} FileStart;

bool file_read_start(const char *path, FileStart *start);
bool file_has_shebang(const char *path);

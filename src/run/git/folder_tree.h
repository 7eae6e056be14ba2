/* Lists, copies and removes what is under a folder. No function here follows a symbolic link. */
#pragma once

#include "base/error.h"

typedef enum { ENTRY_FILE, ENTRY_FOLDER, ENTRY_LINK } EntryKind;

/* Returns whether to enter it, if it is a folder. `path` is from the top. */
typedef bool FolderVisitor(const char *path, EntryKind kind, void *context);

/* Visits what is under TOP/START, but not what is named .git. `start` may be "". */
void folder_walk(const char *top, const char *start, FolderVisitor *visit, void *context);

/* Removes a file, or a folder with all that is in it. */
void folder_remove(const char *path);

/* Removes TOP/PATH, unless the way there leads through a link. */
void folder_remove_within(const char *top, const char *path);

/* Makes TOP/PATH a real folder, in place of any file or link on the way. */
bool folder_make_within(const char *top, const char *path, GError **error);

/* A file of names, each ended by a NUL, and the table that has them: from each to the next, or as a
 * set. */
GHashTable *name_file_read(const char *path, bool has_values);
bool name_file_write(const char *path, GHashTable *table, bool has_values, GError **error);

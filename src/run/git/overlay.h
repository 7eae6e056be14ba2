/*
 * Files of the user's work tree that are laid over a checkout: uncommitted changes, and what --copy
 * names. They are real copies, since a link would lead a build or an autoloader back to the work
 * tree.
 */
#pragma once

#include "base/error.h"

/* A set of paths from the top of the work tree. One that is not there stands for a deleted file. */
typedef GHashTable Overlay;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overlay, g_hash_table_unref)

Overlay *overlay_new(void);

/* Adds what differs from HEAD, and new files that git does not ignore. */
bool overlay_add_changes(Overlay *overlay, const char *tree, GError **error);

/* Adds a file or a folder: its files that git does not ignore or, if there are none, all of them.
 */
void overlay_add_path(Overlay *overlay, const char *tree, const char *path);

/* Changes when the file does, and is "" if there is none. */
char *file_fingerprint(const char *path);

/* `copies` has, for each file that is in the checkout already, how it and its source were then. */
void overlay_remove_unwanted(Overlay *overlay, const char *checkout, GHashTable *copies);
bool overlay_apply(Overlay *overlay, const char *tree, const char *checkout, GHashTable *copies,
                   GError **error);

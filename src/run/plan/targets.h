/*
 * Turns what the user typed after `benchcli run` into named targets. No program is looked for yet.
 */
#pragma once

#include "model/settings.h"

typedef struct Target {
    char *name;
    char *origin; /* its place in a suite file, or NULL */
    char *file;   /* a script or an executable, or NULL for a command */
    char **words; /* the file's arguments, or the whole command */
    Settings *settings;
    bool needs_interpreter;
} Target;

/*
 * An array of Target, from scripts, executables, folders and suite files, each with `trailing` as
 * its arguments. With no `operands`, `trailing` is a command, and without that, the usual suite
 * file is read. `options` win over a suite's settings.
 */
GPtrArray *targets_list(char *const *operands, char *const *trailing, const Settings *options,
                        GError **error);

/* Puts the target's origin before an error that is already set. Returns false. */
bool target_blame(const Target *target, GError **error);

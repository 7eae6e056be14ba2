/*
 * Turns what the user typed after `benchcli run` into named targets. Only a framework is run, to
 * list its benchmarks.
 */
#pragma once

#include "model/settings.h"
#include "run/framework/framework.h"
#include "run/process/work_tree.h"

typedef struct Target {
    char *name;
    char *origin; /* its place in a suite file, or NULL */
    char *file;   /* a script or an executable, or NULL for a command */
    char **words; /* the file's arguments, or the whole command */
    Settings *settings;
    bool needs_interpreter;
    bool has_given_name; /* from a suite or --name */
    bool is_optional;    /* it is one of several files, and is left out if it is a framework's base
                            class */
    char *problem;       /* why its benchmarks could not be listed, or NULL */
    char *parameters;    /* the suite's numeric ones, packed as a Setup */

    char *entry_name; /* the start of `name` that its suite gives, or NULL */

    /* For a target in the checkout of a revision, which fails alone if it cannot run. */
    CheckoutPaths checkout;
    bool is_new;      /* the revision does not have it yet */
    char *later_file; /* as the work tree calls `file`, if that may be another name; or NULL */

    /* For one benchmark of a framework. `words` are then the file's arguments. */
    const Framework *framework;
    FrameworkCase variant; /* without its names and arguments */
} Target;

/*
 * An array of Target, from scripts, executables, folders and suite files, each with `trailing` as
 * its arguments. With no `operands`, `trailing` is a command, and without that, the usual suite
 * file is read. `options` win over a suite's settings.
 */
GPtrArray *targets_list(char *const *operands, char *const *trailing, const Settings *options,
                        GError **error);

/* The two steps of that. The first runs nothing, and gives one target for a framework's file. */
GPtrArray *targets_list_files(char *const *operands, char *const *trailing, const Settings *options,
                              GError **error);
GPtrArray *targets_expand(const GPtrArray *files, GError **error);

static inline bool target_fails_alone(const Target *target)
{
    return target->origin || target->checkout.folder || target->problem;
}

Target *target_copy(const Target *target);
void target_free(void *data);

/* Puts the target's origin before an error that is already set. Returns false. */
bool target_blame(const Target *target, GError **error);

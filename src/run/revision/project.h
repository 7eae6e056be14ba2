/*
 * The user's targets, made ready at any revision in a checkout of benchcli's own. The work tree as
 * it is counts as one more revision, so that all are built and run alike.
 */
#pragma once

#include "model/profile.h"
#include "run/git/checkout.h"
#include "run/git/commits.h"
#include "run/revision/build.h"

typedef struct {
    char *tree; /* the top of the user's work tree */
    char *working_folder;
    GPtrArray *files; /* of Target, from targets_list_files */
    Overlay *copies;  /* for every revision */
    char *recipe;     /* see build_recipe */
    Checkout *checkout;
} Project;

/* The top of the work tree that holds the working folder. */
char *project_find_tree(GError **error);

/*
 * Takes over `files`. With `copies_new_scripts`, a script that git neither tracks nor ignores runs
 * at every revision. From now on, variables that point into the work tree point into the checkout.
 */
Project *project_open(const char *tree, GPtrArray *files, bool copies_new_scripts, bool is_fresh,
                      GError **error);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/*
 * Checks out and builds the commit, with `changes` on top unless that is NULL, and returns its
 * targets. `failures` gets lines on the builds that failed. NULL after an error or an interrupt.
 */
GPtrArray *project_prepare(Project *project, const Commit *commit, Overlay *changes,
                           const BuildWatch *watch, GPtrArray *failures, GError **error);

/* These give the user the paths of the work tree for those of the checkout. */
char *project_restore_paths(const Project *project, const char *text);
void project_restore_profile(const Project *project, Profile *profile);

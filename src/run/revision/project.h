/*
 * The user's work tree and targets, and benchcli's own checkouts of them. The work tree as
 * it is counts as one more revision, so that all are built and run alike.
 */
#pragma once

#include "run/git/checkout.h"
#include "run/git/commits.h"
#include "run/plan/targets.h"

/* What the user typed to name the targets, as targets_list takes it. */
typedef struct {
    char *const *operands, *const *trailing;
    const Settings *options;
} TargetWords;

typedef struct {
    char *tree;       /* the top of the user's work tree */
    char *typed_tree; /* the same by way of the links in $PWD */
    char *working_folder;
    char **environment; /* the user's */
    TargetWords words;
    GPtrArray *files;  /* of Target, from targets_list_files */
    Overlay *copies;   /* for every revision */
    GHashTable *locks; /* see copies_list_locks */
    char *recipe;      /* see build_recipe */
    Checkouts *checkouts;
} Project;

/* The top of the work tree that holds the working folder. */
char *project_find_tree(GError **error);

/* With `copies_new_scripts`, a script that git neither tracks nor ignores runs at every revision.
 */
Project *project_open(const char *tree, TargetWords words, bool copies_new_scripts, GError **error);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

CheckoutPaths project_paths(const Project *project, CheckoutId id);

typedef struct {
    const Commit *commit;
    Overlay *changes; /* on top of it, or NULL */
    CheckoutId checkout;
} Revision;

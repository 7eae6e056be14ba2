/*
 * Two folders of benchcli's own, in which revisions are built and run. Their paths have the same
 * length, and end in the work tree's name. Only one invocation has them at a time.
 */
#pragma once

#include "base/file.h"
#include "run/git/overlay.h"

typedef enum { CHECKOUT_A, CHECKOUT_B, CHECKOUT_COUNT } CheckoutId;

typedef struct {
    const char *tree; /* the user's */
    char *home;       /* holds the folders, and what else is kept with them */
    char *folders[CHECKOUT_COUNT];
    Descriptor lock;
} Checkouts;

/* `recipe` has the build commands. With others, or `is_fresh`, nothing is kept from before. */
Checkouts *checkouts_open(const char *tree, const char *recipe, bool is_fresh, GError **error);
void checkouts_free(Checkouts *checkouts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkouts, checkouts_free)

/*
 * Gives a folder the commit's files, with the overlay on top. Of all else, only what was there at a
 * checkout_keep since the last switch may stay, and `*has_older_files` says whether it did.
 */
bool checkout_switch(const Checkouts *checkouts, CheckoutId id, const char *commit,
                     Overlay *overlay, bool *has_older_files, GError **error);

/* Lets the next switch go on from the folder as it is now. */
bool checkout_keep(const Checkouts *checkouts, CheckoutId id, bool has_build, GError **error);

/* Takes that back. */
void checkout_forget(const Checkouts *checkouts, CheckoutId id);

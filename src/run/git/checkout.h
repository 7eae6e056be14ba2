/*
 * A folder of benchcli's own in which one revision after another is built and run. It is kept
 * between invocations, so that builds are incremental, and only one invocation has it at a time.
 */
#pragma once

#include "base/file.h"
#include "run/git/overlay.h"

typedef struct {
    const char *tree; /* the user's */
    char *home;       /* holds the folder, and what else is kept with it */
    char *folder;
    Descriptor lock;
    bool has_build;
    bool has_older_files; /* from the build of another revision */
} Checkout;

/* `recipe` is what a build depends on beside its files. With another, or `is_fresh`, it starts from
 * nothing. */
Checkout *checkout_open(const char *tree, const char *recipe, bool is_fresh, GError **error);
void checkout_free(Checkout *checkout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkout, checkout_free)

typedef struct {
    const char *commit;
    Overlay *overlay;
    const GPtrArray *outdated; /* paths of what the last build made, which must not stay */
    bool is_built_by_package_manager;
} CheckoutContents;

/* Gives the folder these files, and removes what benchmarks have left. */
bool checkout_switch(Checkout *checkout, const CheckoutContents *contents, GError **error);

/* Call it after the build. Without that, as after a crash, the next switch starts from nothing. */
bool checkout_note_built(Checkout *checkout, GError **error);

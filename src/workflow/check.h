/* Measures the work tree and its merge base, unless the rows of that are remembered. */
#pragma once

#include "workflow/revision_pair.h"

typedef struct {
    RevisionRunner *runner;
    char *branch;
    Commit *base, *head;
    Overlay *changes;
    CheckoutId checkouts[SIDE_COUNT], last_base;
    RevisionPair pair;   /* it has no base if that is remembered */
    Results *remembered; /* or NULL */
} Check;

void check_clear(Check *check);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

/*
 * Fills in a zeroed `check`. The first operand may name the branch of the base. False after an
 * error, an interrupt, or a work tree that does not build.
 */
bool check_measure(Check *check, Runner runner, TargetWords words, GError **error);

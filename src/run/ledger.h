/*
 * Follows valgrind's log while a process tree runs, and counts each instruction once: a forked
 * child's inherited counts are taken off, and the counts that an exec drops are put back.
 */
#pragma once

#include "model/profile.h"

typedef struct Ledger Ledger;

typedef struct {
    Counts counts;
    int64_t processes;
    int crash_signal;    /* with which some process of the tree crashed, or 0 */
    bool has_started;    /* valgrind got as far as running the program */
    const char *trouble; /* why the counts are not the whole tree's, or NULL */
} LedgerTotal;

/* `folder` is where valgrind writes a profile for each process. */
Ledger *ledger_new(const char *folder, bool keeps_profile);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

void ledger_feed(Ledger *ledger, Slice log);

/* `had_children` is what the kernel saw. The total is valid for the life of the ledger. */
const LedgerTotal *ledger_finish(Ledger *ledger, bool had_children);

/* The whole tree's profile, if it was kept. */
Profile *ledger_take_profile(Ledger *ledger);

/* The first things that valgrind said, other than counts. */
char **ledger_remarks(const Ledger *ledger);

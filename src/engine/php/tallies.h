/* The costs of each of PHP's contexts. Translated code adds to the running one's directly. */
#pragma once

#include "engine/contexts.h"
#include "engine/counters.h"
#include "engine/last_level.h"

typedef struct {
    uint64_t accesses[3]; /* fetches, reads and writes */
    uint64_t is_listed;   /* as one that has costs to send */
    Cells branches[3];    /* by BranchKind, from the first that is one */
    uint64_t misses[3][2];
    uint64_t calls;
} PhpTally;

extern PhpTally *php_tally;

void php_tallies_init(void);

/* Makes this context the running one. */
void php_tallies_use(uint32_t context);

void php_tallies_count_call(uint32_t context);
void php_tallies_add_misses(const Miss *misses, size_t count);

/* Sends the costs since the last call. */
void php_tallies_send(void);

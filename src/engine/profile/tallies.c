#include "engine/profile/tallies.h"

#include "engine/core/pages.h"

Tally *tallies;

static uint32_t *listed;
static size_t listed_count;

void tallies_init(void)
{
    tallies = pages_allocate_growing(contexts.limit * sizeof *tallies);
    listed = pages_allocate(contexts.limit * sizeof *listed);
    tally_sums_init(contexts.limit);
}

void tallies_list(uint32_t context)
{
    listed[listed_count++] = context;
    tallies[context].is_listed = true;
}

void tallies_add_misses(const Miss *misses, size_t count)
{
    for (const Miss *miss = misses; miss < misses + count; miss++)
        tally_add_miss(&tallies[context_of_tag(miss->context_tag)], miss);
}

void tallies_send(void)
{
    for (size_t i = 0; i < listed_count; i++)
        tally_send(&tallies[listed[i]], listed[i], 0);
    listed_count = 0;
    tally_sums_forget();
    tallies_list(context_of_tag(current_tag));
}

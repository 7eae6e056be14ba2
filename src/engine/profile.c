#include "engine/profile.h"

#include "engine/call_stack.h"
#include "engine/mappings.h"
#include "engine/options.h"
#include "engine/php/follow.h"
#include "engine/php/tallies.h"
#include "engine/stretch_runs.h"

ProfileKind profile_kind;

uint64_t profile_start(void)
{
    if (!options.wants_profile)
        return 0;
    mappings_announce_all();
    contexts_init();
    uint64_t php_key = php_follow_start();
    profile_kind = php_key != 0 ? PROFILE_OF_PHP : PROFILE_OF_CODE;
    if (profile_kind == PROFILE_OF_CODE) {
        call_stack_init();
        stretch_runs_init();
    }
    return php_key;
}

void profile_switch_to(ThreadId thread)
{
    if (profile_kind == PROFILE_OF_CODE)
        call_stack_switch_to(thread);
    else if (profile_kind == PROFILE_OF_PHP)
        php_follow_switch_to(thread);
}

void profile_end_thread(ThreadId thread)
{
    /* Its id may go to a thread in another phase. */
    if (options.wants_phases)
        profile_send();
    if (profile_kind == PROFILE_OF_CODE)
        call_stack_end_thread(thread);
}

void profile_add_miss(const Miss *miss, bool misses_last_level)
{
    if (profile_kind == PROFILE_OF_CODE)
        stretch_runs_add_miss(miss, misses_last_level);
    else
        php_tallies_add_miss(miss, misses_last_level);
}

void profile_send(void)
{
    if (profile_kind != PROFILE_NONE)
        last_level_drain();
    if (profile_kind == PROFILE_OF_CODE)
        stretch_runs_send();
    else if (profile_kind == PROFILE_OF_PHP)
        php_tallies_send();
}

void profile_restart(void)
{
    definitions_epoch++;
    mappings_forget();
}

void profile_send_before_unmapping(Addr start, size_t size)
{
    const NSegment *segment = NULL;
    for (Addr address = start; address - start < size; address = segment->end + 1) {
        if (profile_kind != PROFILE_OF_CODE || !(segment = VG_(am_find_nsegment)(address)))
            return;
        if (segment->hasT && segment->kind == SkFileC) {
            profile_send();
            profile_restart();
            return;
        }
    }
}

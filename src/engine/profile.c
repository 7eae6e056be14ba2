#include "engine/profile.h"

#include "engine/call_stack.h"
#include "engine/mappings.h"
#include "engine/options.h"
#include "engine/php/follow.h"
#include "engine/php/tallies.h"
#include "engine/stretch_runs.h"

ProfileKind profile_kind;
bool profile_is_recording = true;

uint64_t profile_start(void)
{
    uint64_t php_key = 0;
    if (options.wants_profile) {
        mappings_announce_all();
        contexts_init();
        php_key = php_follow_start();
        profile_kind = php_key != 0 ? PROFILE_OF_PHP : PROFILE_OF_CODE;
    }
    if (profile_kind == PROFILE_OF_CODE) {
        call_stack_init();
        stretch_runs_init();
    } else {
        stretch_runs_give_up_slots();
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

void profile_add_misses(const Miss *misses, size_t count)
{
    if (profile_kind == PROFILE_OF_CODE)
        stretch_runs_add_misses(misses, count);
    else
        php_tallies_add_misses(misses, count);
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

void profile_set_recording(bool records)
{
    profile_send();
    profile_is_recording = records;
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
        if (segment->hasT) {
            profile_send();
            profile_restart();
            return;
        }
    }
}

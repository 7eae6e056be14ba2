#include "engine/profile/profile.h"

#include "engine/core/channel.h"
#include "engine/core/options.h"
#include "engine/profile/call_stack.h"
#include "engine/profile/charges.h"
#include "engine/profile/function_tallies.h"
#include "engine/profile/instruction_misses.h"
#include "engine/profile/mappings.h"
#include "engine/profile/memory_holders.h"
#include "engine/profile/script_functions.h"
#include "engine/profile/stretch_runs.h"
#include "engine/profile/tallies.h"

ProfileKind profile_kind;
const StackFollower *profile_follower;

static bool is_recording = true;
static void (*send_more)(void);

void profile_start(const StackFollower *follower)
{
    if (options.wants_profile) {
        profile_kind = follower ? PROFILE_OF_SCRIPT : PROFILE_OF_CODE;
        mappings_announce_all();
        contexts_init();
        charges_init();
        memory_holders_init();
    }
    if (profile_kind == PROFILE_OF_CODE) {
        call_stack_init();
        stretch_runs_init();
        instruction_misses_init();
        function_tallies_init();
    } else {
        stretch_runs_give_up_slots();
    }
    if ((profile_follower = follower)) {
        channel_send(ENGINE_FOLLOWS, NULL, 0, follower->language);
        script_functions_init(follower->language);
        tallies_init();
        follower->start();
    }
}

void profile_switch_to(ThreadId thread)
{
    if (profile_kind == PROFILE_OF_CODE)
        call_stack_switch_to(thread);
    else if (profile_kind == PROFILE_OF_SCRIPT)
        profile_follower->switch_to(thread);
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
        instruction_misses_add(misses, count);
    else
        tallies_add_misses(misses, count);
}

void profile_send(void)
{
    if (profile_kind != PROFILE_NONE)
        last_level_drain();
    if (profile_kind == PROFILE_OF_CODE) {
        instruction_misses_send();
        stretch_runs_send();
        function_tallies_send();
    } else if (profile_kind == PROFILE_OF_SCRIPT) {
        tallies_send();
    }
    charges_send();
    if (send_more)
        send_more();
}

void profile_also_send(void (*send)(void))
{
    send_more = send;
}

void profile_set_recording(bool records)
{
    profile_send();
    is_recording = records;
    if (records)
        contexts_use_all_room();
}

bool profile_is_recording(void)
{
    return is_recording;
}

void profile_restart(void)
{
    definitions_epoch++;
    mappings_forget();
}

static void send_before_unmapping(Addr start, size_t size)
{
    const NSegment *segment = NULL;
    for (Addr address = start; address - start < size; address = segment->end + 1) {
        if (!(segment = VG_(am_find_nsegment)(address)))
            return;
        if (segment->hasT) {
            profile_send();
            profile_restart();
            return;
        }
    }
}

void profile_before_system_call(const SystemCall *call)
{
    bool may_replace_mapping = call->number == __NR_munmap || call->number == __NR_mremap ||
                               (call->number == __NR_mmap && (call->arguments[3] & VKI_MAP_FIXED));
    if (may_replace_mapping && profile_kind == PROFILE_OF_CODE)
        send_before_unmapping(call->arguments[0], call->arguments[1]);
}

void profile_after_system_call(const SystemCall *call)
{
    if (call->number == __NR_mmap && !sr_isError(call->result))
        mappings_announce_new(sr_Res(call->result));
}

/* Counts the events that translated code does not, in the totals and in the profile. */
#pragma once

#include "engine/core/guest.h"
#include "engine/profile/contexts.h"

/* Where an event happens. */
typedef struct {
    Addr instruction;
    uint32_t context_tag;
} Place;

static inline Place place_of_hook(GuestState *guest)
{
    return (Place){*guest_register(guest, GUEST_PC), current_tag};
}

/* The thread must be the one that was last switched to. */
static inline Place place_of_system_call(ThreadId thread)
{
    return (Place){VG_(get_IP)(thread) - 1, current_tag};
}

/* Its `kind` is the event. */
Key charges_key(Place place, EngineEvent event);

/* Only for a profile. */
void charges_init(void);

void charges_add(Place place, EngineEvent event, uint64_t amount);

/* Sends those since the last call. */
void charges_send(void);

void charges_send_one(Key key, uint64_t amount);

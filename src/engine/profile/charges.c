#include "engine/profile/charges.h"

#include "engine/core/channel.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"
#include "engine/sim/totals.h"

/* A table that is full is sent. */
enum { CHARGE_LIMIT = 1 << 18 };

typedef struct {
    Key key;
    uint64_t amount;
} Charge;

static Table charges;

Key charges_key(Place place, EngineEvent event)
{
    return (Key){profile_kind == PROFILE_OF_CODE ? place.instruction : 0,
                 context_of_tag(place.context_tag), event};
}

void charges_init(void)
{
    table_init(&charges, sizeof(Charge), CHARGE_LIMIT);
}

void charges_add(Place place, EngineEvent event, uint64_t amount)
{
    totals_add_event(event, amount);
    if (profile_kind == PROFILE_NONE || amount == 0 || !profile_is_recording())
        return;
    if (table_is_full(&charges))
        charges_send();
    Charge *charge = table_row(&charges, table_find_or_add(&charges, charges_key(place, event)));
    charge->amount += amount;
}

void charges_send_one(Key key, uint64_t amount)
{
    EngineCharge message = {contexts_send(key.owner), key.value, key.kind, amount};
    if (key.value != 0)
        mappings_announce(key.value);
    channel_append(ENGINE_CHARGES, &message, sizeof message);
}

void charges_send(void)
{
    for (uint32_t number = 1; number <= charges.count; number++) {
        const Charge *charge = table_row(&charges, number);
        charges_send_one(charge->key, charge->amount);
    }
    table_clear(&charges);
}

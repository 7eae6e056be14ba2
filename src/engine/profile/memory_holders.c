#include "engine/profile/memory_holders.h"

#include "engine/sim/miss_time.h"

/* Past this, the last holder gets the pages of all new ones. */
enum { HOLDER_LIMIT = 1 << 20 };

typedef struct {
    Key key;
    uint32_t pages, pages_at_peak;
    uint32_t next_changed;
    bool has_changed; /* since the peak */
} Holder;

static Table holders;
static uint32_t first_changed;

void memory_holders_init(void)
{
    table_init(&holders, sizeof(Holder), HOLDER_LIMIT);
}

static Holder *change(uint32_t number)
{
    Holder *holder = table_row(&holders, number);
    if (!holder->has_changed) {
        holder->has_changed = true;
        holder->next_changed = first_changed;
        first_changed = number;
    }
    return holder;
}

uint32_t memory_holders_add_page(Place place)
{
    Key key = charges_key(place, EVENT_PEAK_MEMORY);
    uint32_t number = table_find(&holders, key);
    if (number == 0)
        number = table_is_full(&holders) ? holders.count : table_add(&holders, key);
    change(number)->pages++;
    return number;
}

void memory_holders_remove_page(uint32_t holder)
{
    change(holder)->pages--;
}

void memory_holders_note_peak(void)
{
    while (first_changed != 0) {
        Holder *holder = table_row(&holders, first_changed);
        holder->pages_at_peak = holder->pages;
        holder->has_changed = false;
        first_changed = holder->next_changed;
    }
}

void memory_holders_send(void)
{
    for (uint32_t number = 1; number <= holders.count; number++) {
        const Holder *holder = table_row(&holders, number);
        if (holder->pages_at_peak > 0)
            charges_send_one(holder->key, (uint64_t)holder->pages_at_peak << PAGE_BITS);
    }
}

void memory_holders_restart(void)
{
    table_clear(&holders);
    first_changed = 0;
}

#include "engine/profile/function_tallies.h"

#include "engine/profile/profile.h"
#include "engine/profile/stretch_runs.h"

/* A table that is full is sent. */
enum { ROW_LIMIT = 1 << 19 };

typedef struct {
    Key key;
    Tally tally;
} __attribute__((aligned(64))) Row;

uint32_t function_tallies_epoch;

static Table rows;

void function_tallies_init(void)
{
    table_init(&rows, sizeof(Row), ROW_LIMIT);
}

void function_tallies_make_room(size_t count)
{
    if (!table_has_room_for(&rows, count))
        function_tallies_send();
}

void function_tallies_prefetch(const Key *keys, size_t count)
{
    table_prefetch(&rows, keys, count, sizeof(Row));
}

Tally *function_tallies_find(Key key)
{
    return &((Row *)table_row(&rows, table_find_or_add(&rows, key)))->tally;
}

void function_tallies_send(void)
{
    stretch_runs_send();
    for (uint32_t number = 1; profile_is_recording() && number <= rows.count; number++) {
        const Row *row = table_row(&rows, number);
        tally_send(&row->tally, row->key.owner, row->key.value);
    }
    table_clear(&rows);
    function_tallies_epoch++;
}

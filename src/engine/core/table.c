#include "engine/core/table.h"

#include "engine/core/core.h"
#include "engine/core/pages.h"

enum { FEWEST_SLOTS = 256 };

void table_init(Table *table, size_t row_size, size_t limit)
{
    limit = pages_scale_limit(limit);
    *table = (Table){pages_allocate_growing(limit * row_size),
                     pages_allocate_growing(4 * limit * sizeof *table->slots),
                     (uint32_t)row_size,
                     0,
                     (uint32_t)limit,
                     FEWEST_SLOTS - 1};
}

static void free_slots(Table *table)
{
    zero_bytes(table->slots, (table->mask + 1) * sizeof *table->slots);
}

void table_clear(Table *table)
{
    if (table->count == 0)
        return;
    free_slots(table);
    table->count = 0;
    table->mask = FEWEST_SLOTS - 1;
}

static void grow(Table *table)
{
    free_slots(table);
    table->mask = table->mask << 2 | 3;
    for (uint32_t number = 1; number <= table->count; number++)
        *table_slot(table, *(const Key *)table_row(table, number)) = number;
}

uint32_t table_add(Table *table, Key key)
{
    tl_assert(!table_is_full(table));
    if (table->count > table->mask / 2 && table->mask < table->limit)
        grow(table);
    uint32_t number = *table_slot(table, key) = ++table->count;
    volatile LooseWord *words = table_row(table, number);
    for (size_t i = sizeof key / sizeof *words; i < table->row_size / sizeof *words; i++)
        words[i] = 0;
    *(Key *)table_row(table, number) = key;
    return number;
}

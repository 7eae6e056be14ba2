#include "engine/core/allocators.h"

#include "engine/core/table.h"

enum { ALLOCATOR_LIMIT = 1 << 16 };

typedef struct {
    Key key; /* the address */
    uint32_t allocator;
    SizeRule size;
} Row;

static Table rows;

void allocators_init(void)
{
    table_init(&rows, sizeof(Row), ALLOCATOR_LIMIT);
}

void allocators_add(Addr address, Allocator allocator, SizeRule size)
{
    Key key = {address, 0, 0};
    *(Row *)table_row(&rows, table_find_or_add(&rows, key)) = (Row){key, allocator, size};
}

/* Row 0 is never added, and so has none. */
Allocator allocators_find(Addr address, SizeRule *size)
{
    const Row *row = table_row(&rows, table_find(&rows, (Key){address, 0, 0}));
    *size = row->size;
    return (Allocator)row->allocator;
}

void allocators_forget(Addr start, size_t size)
{
    for (uint32_t number = 1; number <= rows.count; number++) {
        Row *row = table_row(&rows, number);
        if (row->key.value - start < size)
            row->allocator = NO_ALLOCATOR;
    }
}

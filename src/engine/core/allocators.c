#include "engine/core/allocators.h"

#include "engine/core/table.h"

enum { ALLOCATOR_LIMIT = 1 << 16 };

typedef struct {
    Key key; /* the address */
    uint64_t allocator;
} Row;

static Table rows;

void allocators_init(void)
{
    table_init(&rows, sizeof(Row), ALLOCATOR_LIMIT);
}

void allocators_add(Addr address, Allocator allocator)
{
    ((Row *)table_row(&rows, table_find_or_add(&rows, (Key){address, 0, 0})))->allocator =
        allocator;
}

/* Row 0 is never added, and so has none. */
Allocator allocators_find(Addr address)
{
    return (Allocator)((const Row *)table_row(&rows, table_find(&rows, (Key){address, 0, 0})))
        ->allocator;
}

void allocators_forget(Addr start, size_t size)
{
    for (uint32_t number = 1; number <= rows.count; number++) {
        Row *row = table_row(&rows, number);
        if (row->key.value - start < size)
            row->allocator = NO_ALLOCATOR;
    }
}

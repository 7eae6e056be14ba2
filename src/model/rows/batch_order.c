#include "model/rows/batch_order.h"

#include <inttypes.h>

enum { DEPTHS = 1 << 24 };

BatchOrder batch_order_at(int64_t time)
{
    return (BatchOrder){time == NO_NUMBER ? NO_NUMBER : time * DEPTHS, time};
}

BatchOrder batch_order_of(const Result *row)
{
    Slice rest = slice_of(row->position);
    int64_t date = 0;
    int64_t depth = 0;
    if (slice_take_prefix(&rest, "p") && number_parse(slice_take_until(&rest, '.'), &date) &&
        number_parse(rest, &depth) && date >= 0 && date < INT64_MAX / DEPTHS)
        return (BatchOrder){date * DEPTHS + CLAMP(depth, 0, DEPTHS - 1), row->time_utc};
    return batch_order_at(row->time_utc);
}

int64_t batch_order_date(BatchOrder order)
{
    return order.place == NO_NUMBER ? NO_NUMBER : order.place / DEPTHS;
}

int batch_order_compare_items(const void *left, const void *right)
{
    return batch_order_compare(*(const BatchOrder *)left, *(const BatchOrder *)right);
}

char *batch_position_format(int64_t date, int64_t depth)
{
    return g_strdup_printf("p%" PRId64 ".%" PRId64, date, depth);
}

#include "engine/profile/instruction_misses.h"

#include "engine/core/channel.h"
#include "engine/profile/function_tallies.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"

/* A table that is full is sent. */
enum { ROW_LIMIT = 1 << 20 };

enum { LAST_ROW_COUNT = 1024 };

typedef struct {
    Key key; /* the instruction, the context and the AccessKind */
    uint64_t first_level, last_level, ticks;
} Row;

/* Misses that need a table, which is far larger than the processor's caches. */
typedef struct {
    size_t count;
    const Miss *misses[MISS_QUEUE_SIZE];
    Key keys[MISS_QUEUE_SIZE];
} Batch;

static Table rows;

/* By instruction, which mostly misses in the same context as the last time. */
static uint32_t last_rows[LAST_ROW_COUNT];

void instruction_misses_init(void)
{
    table_init(&rows, sizeof(Row), ROW_LIMIT);
}

INLINE CodeFunction function_of(uint32_t context)
{
    return (CodeFunction){context_at(context)->key.value, context_at(context)->size_without_lines,
                          0};
}

INLINE uint32_t *last_row_of(const Miss *miss)
{
    return &last_rows[miss->instruction % LAST_ROW_COUNT];
}

INLINE void add_to_row(uint32_t number, const Miss *miss)
{
    Row *row = table_row(&rows, number);
    row->first_level++;
    row->last_level += miss->misses_last_level;
    row->ticks += miss->ticks;
}

static void add_batch(const Batch *batch)
{
    if (!table_has_room_for(&rows, batch->count))
        instruction_misses_send();
    table_prefetch(&rows, batch->keys, batch->count, sizeof(Row));
    for (size_t i = 0; i < batch->count; i++)
        add_to_row(*last_row_of(batch->misses[i]) = table_find_or_add(&rows, batch->keys[i]),
                   batch->misses[i]);
}

void instruction_misses_add(const Miss *misses, size_t count)
{
    static Batch batch;
    const Miss *others[MISS_QUEUE_SIZE];
    size_t other_count = function_tallies_add_misses(misses, count, others);
    batch.count = 0;
    for (size_t i = 0; i < other_count; i++) {
        const Miss *miss = others[i];
        Key key = {miss->instruction, context_of_tag(miss->context_tag), miss->kind};
        if (table_has_at(&rows, *last_row_of(miss), key)) {
            add_to_row(*last_row_of(miss), miss);
        } else if (code_function_blurs(function_of(key.owner), miss->instruction)) {
            tally_add_miss(function_tallies_find(function_of(key.owner).start, key.owner), miss);
        } else {
            batch.misses[batch.count] = miss;
            batch.keys[batch.count++] = key;
        }
    }
    add_batch(&batch);
}

void instruction_misses_send(void)
{
    for (uint32_t number = 1; profile_is_recording() && number <= rows.count; number++) {
        const Row *row = table_row(&rows, number);
        EngineMisses message = {contexts_send(row->key.owner),
                                row->key.value,
                                row->key.kind,
                                row->first_level,
                                row->last_level,
                                row->ticks};
        mappings_announce(message.address);
        channel_append(ENGINE_MISSES, &message, sizeof message);
    }
    table_clear(&rows);
}

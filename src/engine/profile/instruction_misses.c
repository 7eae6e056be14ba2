#include "engine/profile/instruction_misses.h"

#include "engine/core/channel.h"
#include "engine/profile/function_tallies.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"

/* A table that is full is sent. */
enum { ROW_LIMIT = 1 << 20 };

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

void instruction_misses_init(void)
{
    table_init(&rows, sizeof(Row), ROW_LIMIT);
}

INLINE CodeFunction function_of(uint32_t context)
{
    return (CodeFunction){context_at(context)->key.value, context_at(context)->size_without_lines,
                          0};
}

static void add_to_rows(const Batch *batch)
{
    if (!table_has_room_for(&rows, batch->count))
        instruction_misses_send();
    table_prefetch(&rows, batch->keys, batch->count, sizeof(Row));
    for (size_t i = 0; i < batch->count; i++) {
        Row *row = table_row(&rows, table_find_or_add(&rows, batch->keys[i]));
        row->first_level++;
        row->last_level += batch->misses[i]->misses_last_level;
        row->ticks += batch->misses[i]->ticks;
    }
}

void instruction_misses_add(const Miss *misses, size_t count)
{
    static Batch with_lines;
    const Miss *others[MISS_QUEUE_SIZE];
    size_t other_count = function_tallies_add_misses(misses, count, others);
    with_lines.count = 0;
    for (size_t i = 0; i < other_count; i++) {
        const Miss *miss = others[i];
        uint32_t context = context_of_tag(miss->context_tag);
        CodeFunction function = function_of(context);
        if (code_function_blurs(function, miss->instruction)) {
            tally_add_miss(function_tallies_find(function.start, context), miss);
        } else {
            with_lines.misses[with_lines.count] = miss;
            with_lines.keys[with_lines.count++] = (Key){miss->instruction, context, miss->kind};
        }
    }
    add_to_rows(&with_lines);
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

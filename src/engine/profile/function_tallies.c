#include "engine/profile/function_tallies.h"

#include "engine/profile/profile.h"
#include "engine/profile/stretch_runs.h"

/* A table that is full is sent. */
enum { ROW_LIMIT = 1 << 19 };

Tally *last_entered;

static Table rows;

static FunctionTally *row_at(uint32_t number)
{
    return table_row(&rows, number);
}

void function_tallies_init(void)
{
    table_init(&rows, sizeof(FunctionTally), ROW_LIMIT);
    last_entered = running_tally = &row_at(0)->tally;
}

void function_tallies_make_room(size_t count)
{
    if (!table_has_room_for(&rows, count))
        function_tallies_send();
}

void function_tallies_prefetch(const Key *keys, size_t count)
{
    table_prefetch(&rows, keys, count, sizeof(FunctionTally));
}

Tally *function_tallies_find(Key key)
{
    FunctionTally *row = row_at(table_find_or_add(&rows, key));
    row->tag = context_tag(key.owner);
    return &row->tally;
}

Tally *function_tallies_find_in(Addr function, uint32_t context)
{
    function_tallies_make_room(1);
    return function_tallies_find(function_tally_key(function, context));
}

size_t function_tallies_add_misses(const Miss *misses, size_t count, const Miss **others)
{
    size_t other_count = 0;
    for (const Miss *miss = misses; miss < misses + count; miss++) {
        Tally *tally = (Tally *)(rows.rows + (miss->tally - (uint32_t)(Addr)rows.rows));
        const FunctionTally *row = function_tally_of(tally);
        if (row->tag == miss->context_tag && miss->instruction - row->key.value < row->key.kind)
            tally_add_miss(tally, miss);
        else if (!miss->is_hit)
            others[other_count++] = miss;
    }
    return other_count;
}

uint32_t function_tallies_find_call_tag(void)
{
    FunctionTally *row = function_tally_of(running_tally);
    if (row->call_tag == 0)
        row->call_tag = context_tag(contexts_child(row->key.owner, CONTEXT_CALL, row->key.value));
    return row->call_tag;
}

/* Translated code may be about to add to the running context's tally, so that is made again. */
void function_tallies_send(void)
{
    static const Tally empty;
    const FunctionTally *running = function_tally_of(running_tally);
    bool is_running = running->tag == current_tag;
    stretch_runs_send();
    for (uint32_t number = 1; number <= rows.count; number++) {
        FunctionTally *row = row_at(number);
        row->tag = 0;
        row->tally.next_entry = (NextEntry){0};
        if (profile_is_recording() && !bytes_are_equal(&row->tally, &empty, sizeof empty))
            tally_send(&row->tally, row->key.owner, row->key.value);
    }
    table_clear(&rows);
    if (is_running)
        running_tally = function_tallies_find(running->key);
}

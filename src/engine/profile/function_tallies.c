#include "engine/profile/function_tallies.h"

#include "engine/core/pages.h"
#include "engine/profile/call_stack.h"

/* At either limit all are sent. */
enum { ROW_LIMIT = 1 << 19, FOREIGN_LIMIT = 1 << 18 };

/* At this one all hints are dropped. */
enum { HINT_LIMIT = 1 << 19 };

/* Names the row of a function in a context that is not its own. */
typedef struct {
    Key key; /* the function, the context and 0 */
    uint32_t row;
} Foreign;

uint32_t *call_hints;
Tally *first_function_tally, *last_called;

static FunctionTally *rows; /* from 1 */
static uint32_t row_count, row_limit;
static uint32_t *own_rows; /* by context; one that has been sent is not reset */
static Table foreign;
static uint32_t *taken_hints; /* the places of those that are not 0 */
static size_t taken_count;

void function_tallies_init(void)
{
    row_limit = (uint32_t)pages_scale_limit(ROW_LIMIT);
    rows = pages_allocate_growing((row_limit + 1) * sizeof *rows);
    own_rows = pages_allocate_growing(contexts.limit * sizeof *own_rows);
    table_init(&foreign, sizeof(Foreign), FOREIGN_LIMIT);
    tally_sums_init(row_limit);
    size_t hint_count = contexts.limit * HINTS_PER_CONTEXT + (1U << HINT_SPREAD_BITS);
    call_hints = pages_allocate_growing(hint_count * sizeof *call_hints);
    taken_hints = pages_allocate(HINT_LIMIT * sizeof *taken_hints);
    first_function_tally = last_called = running_tally = &rows->tally;
}

static uint32_t *find_foreign_row(Addr function, uint32_t context)
{
    uint32_t number = table_find_or_add(&foreign, (Key){function, context, 0});
    return &((Foreign *)table_row(&foreign, number))->row;
}

Tally *function_tallies_find(Addr function, uint32_t context)
{
    if (SELDOM(row_count == row_limit || table_is_full(&foreign)))
        function_tallies_send();
    const Context *own = context_at(context);
    bool is_own = own->key.value == function;
    uint32_t *number = is_own ? &own_rows[context] : find_foreign_row(function, context);
    uint32_t tag = context_tag(context);
    if (rows[*number].tag != tag || rows[*number].function != function) {
        *number = ++row_count;
        rows[*number] = (FunctionTally){function, is_own ? own->size_without_lines : 0, .tag = tag};
    }
    return &rows[*number].tally;
}

static FunctionTally *row_at(const Tally *start, int64_t distance)
{
    return function_tally_of((Tally *)((char *)start + distance));
}

static void drop_hints(void)
{
    while (taken_count > 0)
        call_hints[taken_hints[--taken_count]] = 0;
}

static FunctionTally *find_callee(Addr function)
{
    uint32_t caller = context_of_tag(current_tag);
    uint32_t place =
        caller * HINTS_PER_CONTEXT + ((uint32_t)function * HINT_FACTOR >> (32 - HINT_SPREAD_BITS));
    FunctionTally *hinted = row_at(first_function_tally, call_hints[place]);
    if (hinted->function == function)
        return hinted;
    Tally *tally = function_tallies_find(function, call_stack_enter(caller, function));
    if (taken_count == HINT_LIMIT)
        drop_hints();
    if (call_hints[place] == 0)
        taken_hints[taken_count++] = place;
    call_hints[place] = (uint32_t)((char *)tally - (char *)first_function_tally);
    return function_tally_of(tally);
}

void function_tallies_enter(Addr function)
{
    FunctionTally *last = function_tally_of(last_called);
    FunctionTally *row = row_at(last_called, last->next_distance);
    if (row->caller_tag != current_tag || row->function != function) {
        row = find_callee(function);
        running_tally = &row->tally;
        /* A loop that goes back to its function's first instruction makes no call. */
        if (row->tag == current_tag && row->size != 0)
            return;
        row->caller_tag = current_tag;
        last->next_distance = (int32_t)((char *)row - (char *)last);
    }
    tally_add_call(&row->tally);
    current_tag = row->tag;
    last_called = running_tally = &row->tally;
    __builtin_prefetch(row_at(last_called, row->next_distance));
}

size_t function_tallies_add_misses(const Miss *misses, size_t count, const Miss **others)
{
    size_t other_count = 0;
    for (const Miss *miss = misses; miss < misses + count; miss++) {
        Tally *tally = (Tally *)((char *)rows + (miss->tally - (uint32_t)(Addr)rows));
        const FunctionTally *row = function_tally_of(tally);
        if (row->tag == miss->context_tag && miss->instruction - row->function < row->size)
            tally_add_miss(tally, miss);
        else if (!miss->is_hit)
            others[other_count++] = miss;
    }
    return other_count;
}

uint32_t function_tallies_find_call_tag(void)
{
    const FunctionTally *row = function_tally_of(running_tally);
    if (running_tally->call_tag == 0)
        running_tally->call_tag =
            context_tag(contexts_child(context_of_tag(row->tag), CONTEXT_CALL, row->function));
    return running_tally->call_tag;
}

/* Translated code may be about to add to the running context's tally, so that is made again. */
void function_tallies_send(void)
{
    const FunctionTally *running = function_tally_of(running_tally);
    bool is_running = running->tag == current_tag;
    drop_hints();
    /* With no definitions between them, benchcli gets the costs in batches, and can prefetch. */
    for (const FunctionTally *row = rows + 1; row <= rows + row_count; row++)
        if (tally_is_worth_sending(&row->tally))
            contexts_send(context_of_tag(row->tag));
    for (FunctionTally *row = rows + 1; row <= rows + row_count; row++) {
        tally_send(&row->tally, context_of_tag(row->tag), row->function);
        row->tag = row->caller_tag = 0;
    }
    row_count = 0;
    table_clear(&foreign);
    tally_sums_forget();
    if (is_running)
        running_tally = function_tallies_find(running->function, context_of_tag(current_tag));
}

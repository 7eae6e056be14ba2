#include "engine/profile/stretch_runs.h"

#include "engine/core/channel.h"
#include "engine/core/pages.h"
#include "engine/profile/call_stack.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"

/* A table that is full is sent, so these limit only the engine's memory. */
enum { RUNS_LIMIT = 1 << RUNS_BITS, MISSES_LIMIT = 1 << 20, INSTRUCTIONS_PER_STRETCH = 8 };

typedef struct {
    Stretch stretch;
    uint32_t first_instruction, sent_epoch;
    Addr block;
} Definition;

typedef struct {
    Key key; /* the stretch, the context, and 0 */
    Cells cells;
    uint32_t next_context;
} Runs;

typedef struct {
    Key key; /* the instruction, the context and the AccessKind */
    uint64_t first_level, last_level, ticks;
} Misses;

/* In a function without lines, stretches with equal events are one. */
typedef struct {
    Key key; /* the function, and the events */
    uint64_t definition;
} SharedDefinition;

Slot stretch_slots[STRETCH_LIMIT] __attribute__((aligned(VKI_MAX_PAGE_SIZE)));

static Definition *definitions;
static StaticCosts *instructions;
static size_t definition_count, definition_limit, instruction_count;
static Table runs, misses;
static Table shared; /* of SharedDefinition */

void stretch_runs_init(void)
{
    definition_limit = MAX(pages_scale_limit(STRETCH_LIMIT), 4 * BLOCK_STRETCH_LIMIT);
    definitions = pages_allocate_growing(definition_limit * sizeof *definitions);
    instructions =
        pages_allocate_growing(definition_limit * INSTRUCTIONS_PER_STRETCH * sizeof *instructions);
    table_init(&shared, sizeof(SharedDefinition), STRETCH_LIMIT);
    table_init(&runs, sizeof(Runs), RUNS_LIMIT);
    table_init(&misses, sizeof(Misses), MISSES_LIMIT);
    pages_prefer_large(stretch_slots, sizeof stretch_slots);
}

void stretch_runs_give_up_slots(void)
{
    SYSTEM_CALL(__NR_munmap, (Addr)stretch_slots, sizeof stretch_slots);
}

static uint32_t define(Addr block, const Stretch *stretch, const StaticCosts *of_block)
{
    definitions[definition_count] = (Definition){*stretch, (uint32_t)instruction_count, 0, block};
    for (size_t i = 0; i < stretch->count; i++)
        instructions[instruction_count++] = of_block[stretch->first + i];
    return (uint32_t)definition_count++;
}

uint32_t stretch_runs_define(Addr block, CodeFunction function, const Stretch *stretch,
                             const StaticCosts *of_block)
{
    StaticCosts sum = stretch->sum;
    if (block + sum.offset - function.start >= function.size_without_lines ||
        table_is_full(&shared) || stretch->transfer == TRANSFER_ENTRY ||
        stretch->transfer == TRANSFER_JUMP)
        return define(block, stretch, of_block) * TAG_SCALE;
    sum.offset = 0;
    Stretch plain = {sum, stretch->branch,
                     .transfer =
                         stretch->transfer == TRANSFER_CALL ? TRANSFER_CALL : TRANSFER_NONE};
    Key key = {function.start | (uint64_t)sum.ticks << 48,
               (uint32_t)sum.accesses[ACCESS_READ] << 16 | sum.accesses[ACCESS_WRITE],
               (uint32_t)sum.accesses[ACCESS_FETCH] << 16 | (uint32_t)sum.allocations << 8 |
                   (uint32_t)plain.branch << 4 | plain.transfer};
    uint32_t number = table_find(&shared, key);
    if (number == 0)
        ((SharedDefinition *)table_row(&shared, number = table_add(&shared, key)))->definition =
            define(function.start, &plain, of_block);
    return (uint32_t)((const SharedDefinition *)table_row(&shared, number))->definition * TAG_SCALE;
}

bool stretch_runs_are_nearly_full(void)
{
    return definition_count + BLOCK_STRETCH_LIMIT > definition_limit ||
           instruction_count + BLOCK_STRETCH_LIMIT > definition_limit * INSTRUCTIONS_PER_STRETCH;
}

void stretch_runs_forget(void)
{
    definition_count = instruction_count = 0;
    table_clear(&shared);
}

static void empty_slot(Slot *slot)
{
    Runs *row = table_row(&runs, slot->row);
    row->cells[CELL_PREDICTED] += slot->cells[CELL_PREDICTED];
    row->cells[CELL_MISSED_BY_SHORT] += slot->cells[CELL_MISSED_BY_SHORT];
    row->cells[CELL_MISSED_BY_BOTH] += slot->last_cell;
    *slot = (Slot){0};
}

static uint32_t find_next_context(uint32_t context, const Definition *definition)
{
    Addr last = definition->block + definition->stretch.sum.offset;
    switch (definition->stretch.transfer) {
    case TRANSFER_ENTRY:
        return call_stack_enter(context, definition->block);
    case TRANSFER_CALL:
        return contexts_child(context, CONTEXT_CALL, last);
    case TRANSFER_JUMP:
        return call_stack_jump(context, code_function_blur(mappings_find_function(last), last),
                               definition->block + (Addr)(int64_t)definition->stretch.target);
    default:
        return context;
    }
}

static void send_runs(void);

void stretch_runs_claim(uint32_t offset)
{
    Slot *slot = &stretch_slots[offset / sizeof(Slot)];
    if (table_is_full(&runs))
        send_runs();
    if (slot->tag != 0)
        empty_slot(slot);
    Key key = {((offset - current_tag) & SLOT_MASK) / TAG_SCALE, context_of_tag(current_tag), 0};
    uint32_t number = table_find(&runs, key);
    if (number == 0) {
        number = table_add(&runs, key);
        ((Runs *)table_row(&runs, number))->next_context =
            find_next_context(key.owner, &definitions[key.value]);
    }
    *slot = (Slot){.tag = current_tag,
                   .row = number % RUNS_LIMIT,
                   .next_tag = context_tag(((const Runs *)table_row(&runs, number))->next_context)};
}

static void send_definition(uint32_t number)
{
    Definition *definition = &definitions[number];
    const Stretch *stretch = &definition->stretch;
    if (definition->sent_epoch == definitions_epoch)
        return;
    definition->sent_epoch = definitions_epoch;
    mappings_announce(definition->block);
    const StaticCosts *each =
        stretch->count > 0 ? &instructions[definition->first_instruction] : &stretch->sum;
    /* The last instruction has what the exit adds. */
    uint16_t ticks_left = stretch->sum.ticks;
    for (size_t i = 0, count = MAX(stretch->count, 1); i < count; i++) {
        EngineInstruction message = {definition->block + each[i].offset,
                                     number,
                                     .ticks = i + 1 == count ? ticks_left : each[i].ticks,
                                     .allocations = (uint8_t)each[i].allocations,
                                     .branch = i + 1 == count ? stretch->branch : BRANCH_NONE,
                                     .is_first = i == 0,
                                     .is_entry = stretch->transfer == TRANSFER_ENTRY};
        ticks_left -= message.ticks;
        __builtin_memcpy(message.accesses, each[i].accesses, sizeof message.accesses);
        channel_append(ENGINE_STRETCHES, &message, sizeof message);
    }
}

static void send_row(Runs *row)
{
    uint32_t context = row->key.owner;
    uint32_t tag = context_tag(context);
    Slot *slot = &stretch_slots[((tag + row->key.value * TAG_SCALE) & SLOT_MASK) / sizeof(Slot)];
    if (slot->tag == tag)
        empty_slot(slot);
    if (!profile_is_recording())
        return;
    const Stretch *stretch = &definitions[row->key.value].stretch;
    if (stretch->transfer == TRANSFER_ENTRY) {
        /* A loop that goes back to a function's first instruction makes no call. */
        if (row->next_context == context && context_at(context)->key.kind == CONTEXT_FUNCTION)
            return;
        context = row->next_context;
    }
    send_definition((uint32_t)row->key.value);
    EngineRuns message = {contexts_send(context), row->key.value, cells_count_runs(row->cells),
                          cells_count_mispredictions(row->cells), cells_count_ticks(row->cells)};
    channel_append(ENGINE_RUNS, &message, sizeof message);
}

static void send_runs(void)
{
    for (uint32_t number = 1; number <= runs.count; number++)
        send_row(table_row(&runs, number));
    table_clear(&runs);
}

static void send_misses(void)
{
    for (uint32_t number = 1; profile_is_recording() && number <= misses.count; number++) {
        const Misses *row = table_row(&misses, number);
        EngineMisses message = {contexts_send(row->key.owner),
                                row->key.value,
                                row->key.kind,
                                row->first_level,
                                row->last_level,
                                row->ticks};
        mappings_announce(message.address);
        channel_append(ENGINE_MISSES, &message, sizeof message);
    }
    table_clear(&misses);
}

static void add_miss(Key key, const Miss *miss)
{
    uint32_t number = table_find(&misses, key);
    if (number == 0 && table_is_full(&misses))
        send_misses();
    Misses *row = table_row(&misses, number != 0 ? number : table_add(&misses, key));
    row->first_level++;
    row->last_level += miss->misses_last_level;
    row->ticks += miss->ticks;
}

/* The table is far larger than the processor's caches, so all its places are fetched ahead. */
void stretch_runs_add_misses(const Miss *queued, size_t count)
{
    Key keys[MISS_QUEUE_SIZE];
    const uint32_t *slots[MISS_QUEUE_SIZE];
    for (size_t i = 0; i < count; i++) {
        uint32_t number = context_of_tag(queued[i].context_tag);
        CodeFunction function = {context_at(number)->key.value,
                                 context_at(number)->size_without_lines, 0};
        keys[i] =
            (Key){code_function_blur(function, queued[i].instruction), number, queued[i].kind};
        __builtin_prefetch(slots[i] = &misses.slots[key_hash(keys[i]) & misses.mask]);
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(table_row(&misses, *slots[i]));
    for (size_t i = 0; i < count; i++)
        if (!queued[i].is_hit)
            add_miss(keys[i], &queued[i]);
}

void stretch_runs_send(void)
{
    send_runs();
    send_misses();
}

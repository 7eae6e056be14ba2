#include "engine/profile/stretch_runs.h"

#include "engine/core/channel.h"
#include "engine/core/pages.h"
#include "engine/profile/call_stack.h"
#include "engine/profile/profile.h"

/* A table that is full is sent, so this limits only the engine's memory. */
enum { RUNS_LIMIT = 1 << 21, INSTRUCTIONS_PER_STRETCH = 8, BATCH_SIZE = 64 };

/* Most of so many lie in pages of their own. */
enum { FEW_SLOTS = 16384 };

typedef struct {
    Stretch stretch;
    uint32_t first_instruction, sent_epoch;
    Addr block;
} Definition;

typedef struct {
    Key key; /* the stretch, the context, and 0 */
    Cells cells;
} Runs;

Slot stretch_slots[STRETCH_LIMIT] __attribute__((aligned(VKI_MAX_PAGE_SIZE)));

static Definition *definitions;
static StaticCosts *instructions;
static size_t definition_count, definition_limit, instruction_count;
static Table runs;

/* The Transfer of each definition. It is apart, as a claim needs no more of most. */
static uint8_t *transfers;

static uint32_t *taken_offsets; /* of the slots that have a tag */
static size_t taken_count;
static bool has_large_pages;

/* What emptied slots held. The table is far larger than the processor's caches. */
static struct {
    size_t count;
    Key keys[BATCH_SIZE];
    Cells cells[BATCH_SIZE];
} batch;

void stretch_runs_init(void)
{
    definition_limit = MAX(pages_scale_limit(STRETCH_LIMIT), 4 * BLOCK_STRETCH_LIMIT);
    definitions = pages_allocate_growing(definition_limit * sizeof *definitions);
    instructions =
        pages_allocate_growing(definition_limit * INSTRUCTIONS_PER_STRETCH * sizeof *instructions);
    transfers = pages_allocate(definition_limit * sizeof *transfers);
    table_init(&runs, sizeof(Runs), RUNS_LIMIT);
    taken_offsets = pages_allocate(STRETCH_LIMIT * sizeof *taken_offsets);
}

void stretch_runs_give_up_slots(void)
{
    SYSTEM_CALL(__NR_munmap, (Addr)stretch_slots, sizeof stretch_slots);
}

uint32_t stretch_runs_define(Addr block, const Stretch *stretch, const StaticCosts *of_block)
{
    definitions[definition_count] = (Definition){*stretch, (uint32_t)instruction_count, 0, block};
    for (size_t i = 0; i < stretch->count; i++)
        instructions[instruction_count++] = of_block[stretch->first + i];
    transfers[definition_count] = stretch->transfer;
    return (uint32_t)definition_count++ * TAG_SCALE;
}

bool stretch_runs_are_nearly_full(void)
{
    return definition_count + BLOCK_STRETCH_LIMIT > definition_limit ||
           instruction_count + BLOCK_STRETCH_LIMIT > definition_limit * INSTRUCTIONS_PER_STRETCH;
}

void stretch_runs_forget(void)
{
    definition_count = instruction_count = 0;
}

static uint32_t find_next_context(uint32_t context, const Definition *definition)
{
    Addr last = definition->block + definition->stretch.sum.offset;
    switch (definition->stretch.transfer) {
    case TRANSFER_ENTRY:
        return call_stack_enter(context, definition->block);
    case TRANSFER_CALL:
        return contexts_child(context, CONTEXT_CALL, last);
    default: {
        CodeFunction function = mappings_find_function(last);
        return call_stack_jump(context, code_function_blurs(function, last) ? function.start : last,
                               definition->block + (Addr)(int64_t)definition->stretch.target);
    }
    }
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

static void send_runs(void)
{
    for (uint32_t number = 1; profile_is_recording() && number <= runs.count; number++) {
        const Runs *row = table_row(&runs, number);
        send_definition((uint32_t)row->key.value);
        EngineRuns message = {contexts_send(row->key.owner), row->key.value,
                              cells_count_runs(row->cells), cells_count_mispredictions(row->cells),
                              cells_count_ticks(row->cells)};
        channel_append(ENGINE_RUNS, &message, sizeof message);
    }
    table_clear(&runs);
}

static void add_batch(void)
{
    if (!table_has_room_for(&runs, batch.count))
        send_runs();
    table_prefetch(&runs, batch.keys, batch.count, sizeof(Runs));
    for (size_t i = 0; i < batch.count; i++) {
        Runs *row = table_row(&runs, table_find_or_add(&runs, batch.keys[i]));
        for (Cell cell = 0; cell < CELL_COUNT; cell++)
            row->cells[cell] += batch.cells[i][cell];
    }
    batch.count = 0;
}

INLINE uint32_t definition_at(uint32_t offset, uint32_t tag)
{
    return ((offset - tag) & SLOT_MASK) / TAG_SCALE;
}

INLINE void empty_slot(uint32_t offset)
{
    const Slot *slot = &stretch_slots[offset / sizeof(Slot)];
    uint32_t number = definition_at(offset, slot->tag);
    Transfer transfer = transfers[number];
    uint32_t context = context_of_tag(transfer == TRANSFER_ENTRY ? slot->next_tag : slot->tag);
    /* A loop that goes back to a function's first instruction makes no call. */
    if (transfer == TRANSFER_ENTRY && slot->next_tag == slot->tag &&
        context_at(context)->key.kind == CONTEXT_FUNCTION)
        return;
    batch.keys[batch.count] = (Key){number, context, 0};
    __builtin_memcpy(batch.cells[batch.count], slot->cells, sizeof slot->cells);
    if (++batch.count == BATCH_SIZE)
        add_batch();
}

/* Clearing them would take longer than a small program runs. Only a fresh mapping gets them. */
static void move_to_large_pages(void)
{
    stretch_runs_send();
    pages_renew_as_large(stretch_slots, sizeof stretch_slots);
    has_large_pages = true;
}

void stretch_runs_claim(uint32_t offset)
{
    if (SELDOM(!has_large_pages && taken_count > FEW_SLOTS))
        move_to_large_pages();
    uint32_t number = definition_at(offset, current_tag);
    uint32_t context = context_of_tag(current_tag);
    Transfer transfer = transfers[number];
    Slot claimed = {.tag = current_tag, .next_tag = current_tag};
    if (transfer == TRANSFER_ENTRY || transfer == TRANSFER_CALL || transfer == TRANSFER_JUMP)
        claimed.next_tag = context_tag(find_next_context(context, &definitions[number]));
    Slot *slot = &stretch_slots[offset / sizeof(Slot)];
    if (slot->tag != 0)
        empty_slot(offset);
    else
        taken_offsets[taken_count++] = offset;
    *slot = claimed;
}

void stretch_runs_send(void)
{
    enum { AHEAD = 8 };
    for (size_t i = 0; i < taken_count; i++) {
        __builtin_prefetch((char *)stretch_slots + taken_offsets[MIN(i + AHEAD, taken_count - 1)]);
        empty_slot(taken_offsets[i]);
        stretch_slots[taken_offsets[i] / sizeof(Slot)].tag = 0;
    }
    taken_count = 0;
    add_batch();
    send_runs();
}

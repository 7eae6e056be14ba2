#include "engine/ir/stretch_contexts.h"

#include "engine/profile/call_stack.h"
#include "engine/profile/stretch_runs.h"
#include "engine/sim/predictor.h"

typedef struct {
    Key key; /* the stretch_id */
    uint32_t tag;
    uint16_t offset; /* of the last instruction */
    uint8_t length, transfer;
} KnownStretch;

static Table known;

void stretch_contexts_define(const Installation *installation)
{
    if (!known.rows)
        table_init(&known, sizeof(KnownStretch), 4 * STRETCH_LIMIT);
    for (size_t i = 0; i < installation->stretch_count; i++) {
        const Stretch *stretch = &installation->stretches[i];
        Key key = {stretch_id(block.address, i), 0, 0};
        uint32_t number = table_find(&known, key);
        *(KnownStretch *)table_row(&known, number != 0 ? number : table_add(&known, key)) =
            (KnownStretch){key,
                           stretch_runs_define(block.address, block.function, stretch,
                                               installation->instructions),
                           stretch->sum.offset, (uint8_t)stretch->length, stretch->transfer};
    }
}

bool stretch_contexts_are_nearly_full(void)
{
    return known.rows && known.count + BLOCK_STRETCH_LIMIT >= known.limit;
}

void stretch_contexts_forget(void)
{
    table_clear(&known);
}

uint32_t stretch_contexts_count(const TracedStretch *stretch, size_t cell)
{
    const KnownStretch *own = table_row(&known, table_find(&known, (Key){stretch->origin, 0, 0}));
    Slot *slot = stretch_runs_slot(own->tag);
    bool is_other = cell >= (stretch->facts.branch == BRANCH_INDIRECT ? 1 : STATE_COUNT / 2);
    ++*(is_other ? &slot->other_counts : &slot->counts);
    uint32_t tag = current_tag;
    Addr last = stretch->origin / BLOCK_STRETCH_LIMIT + own->offset;
    switch ((Transfer)own->transfer) {
    case TRANSFER_NONE:
        break;
    case TRANSFER_ENTRY:
    case TRANSFER_JUMP:
        current_tag = slot->next_tag;
        break;
    case TRANSFER_CALL:
        current_tag = slot->next_tag;
        call_stack_push((CallFrame){last + own->length, stretch->stack_pointer, tag});
        break;
    case TRANSFER_RETURN:
        call_stack_return(stretch->target, stretch->stack_pointer);
        break;
    case TRANSFER_INDIRECT_JUMP:
        last_indirect_jump = last;
        break;
    case TRANSFER_UNWIND:
        last_indirect_jump = last;
        call_stack_recover(stretch->target, stretch->stack_pointer);
        break;
    }
    return tag;
}

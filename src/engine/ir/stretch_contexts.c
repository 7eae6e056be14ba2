#include "engine/ir/stretch_contexts.h"

#include "engine/core/pages.h"
#include "engine/profile/call_stack.h"
#include "engine/profile/function_tallies.h"
#include "engine/profile/stretch_runs.h"
#include "engine/sim/predictor.h"

enum { RECENT_COUNT = 1 << 17 };

typedef struct {
    uint64_t id;
    union {
        uint32_t tag;
        uint32_t function_offset; /* of its block, if it is tallied */
    };
    uint16_t offset; /* of the last instruction */
    uint8_t length, transfer : 7;
    bool is_tallied : 1;
} KnownStretch;

typedef struct {
    Key key; /* the id */
    KnownStretch stretch;
} Row;

static Table known;

/* Copies, where those of neighbouring code share the processor's cache lines. */
static KnownStretch *recent;

static KnownStretch *recent_place(uint64_t id)
{
    return &recent[(id / BLOCK_STRETCH_LIMIT / 2 + id % BLOCK_STRETCH_LIMIT) % RECENT_COUNT];
}

void stretch_contexts_define(const Installation *installation)
{
    if (!recent) {
        table_init(&known, sizeof(Row), 4 * STRETCH_LIMIT);
        recent = pages_allocate_dense(RECENT_COUNT * sizeof *recent);
    }
    for (size_t i = 0; i < installation->stretch_count; i++) {
        const Stretch *stretch = &installation->stretches[i];
        Key key = {stretch_id(block.address, i), 0, 0};
        bool is_tallied = stretch->is_tallied;
        uint32_t tag =
            is_tallied ? (uint32_t)(block.address - block.function.start)
                       : stretch_runs_define(block.address, stretch, installation->instructions);
        Row *row = table_row(&known, table_find_or_add(&known, key));
        *recent_place(key.value) = row->stretch = (KnownStretch){key.value,
                                                                 {tag},
                                                                 stretch->sum.offset,
                                                                 (uint8_t)stretch->length,
                                                                 stretch->transfer & 0x7fU,
                                                                 is_tallied};
    }
}

bool stretch_contexts_are_nearly_full(void)
{
    return recent && known.count + BLOCK_STRETCH_LIMIT >= known.limit;
}

void stretch_contexts_forget(void)
{
    table_clear(&known);
}

/* Returns the tag of the context that the stretch leads to, if it is an entry, a jump or a call. */
INLINE uint32_t count(const KnownStretch *own, const TracedStretch *stretch, size_t cell)
{
    if (own->is_tallied) {
        Addr function = stretch->id / BLOCK_STRETCH_LIMIT - own->function_offset;
        if (own->transfer == TRANSFER_ENTRY) {
            function_tallies_enter(function);
            return current_tag;
        }
        function_tallies_use(function);
        traced_add_to_tally(stretch, cell, running_tally);
        return own->transfer == TRANSFER_CALL ? function_tallies_find_call_tag() : current_tag;
    }
    Slot *slot = stretch_runs_slot(own->tag);
    slot->cells[cell]++;
    return slot->next_tag;
}

uint32_t stretch_contexts_count(const TracedStretch *stretch, size_t cell)
{
    KnownStretch *own = recent_place(stretch->id);
    if (SELDOM(own->id != stretch->id))
        *own =
            ((const Row *)table_row(&known, table_find(&known, (Key){stretch->id, 0, 0})))->stretch;
    uint32_t next_tag = count(own, stretch, cell);
    uint32_t tag = current_tag;
    Addr last = stretch->id / BLOCK_STRETCH_LIMIT + own->offset;
    switch ((Transfer)own->transfer) {
    case TRANSFER_NONE:
        break;
    case TRANSFER_ENTRY:
    case TRANSFER_JUMP:
        current_tag = next_tag;
        break;
    case TRANSFER_CALL:
        current_tag = next_tag;
        call_stack_push(
            (CallFrame){last + own->length, stretch->stack_pointer, tag, running_tally});
        break;
    case TRANSFER_RETURN:
        call_stack_return(stretch->target, stretch->stack_pointer);
        break;
    case TRANSFER_INDIRECT_JUMP:
        last_indirect_jump = last;
        if (GUEST_LINK >= 0 && call_stack_has_moved(stretch->stack_pointer))
            call_stack_recover(stretch->target, stretch->stack_pointer);
        break;
    case TRANSFER_UNWIND:
        last_indirect_jump = last;
        call_stack_recover(stretch->target, stretch->stack_pointer);
        break;
    }
    return tag;
}

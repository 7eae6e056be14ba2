#include "engine/translate/data_calls.h"

#include "engine/core/options.h"
#include "engine/data/allocations.h"
#include "engine/profile/profile.h"
#include "engine/translate/backend.h"
#include "engine/translate/expressions.h"

static void start_allocation(Addr rule)
{
    backend->settle(false);
    allocations_start((SizeRule)rule);
}

static void end_allocation(void)
{
    backend->settle(false);
    allocations_end();
}

static IRDirty *call_with(void (*function)(Addr), IRExpr *argument)
{
    return unsafeIRDirty_0_N(0, "data", (void *)(Addr)function, mkIRExprVec_1(argument));
}

IRDirty *data_calls_at_start(void)
{
    bool is_needed =
        options.wants_data && block.allocator != NO_ALLOCATOR && block.size_rule != SIZE_IS_UNKNOWN;
    return is_needed ? call_with(start_allocation, ir_word(block.size_rule)) : NULL;
}

const StackCheck *data_calls_at_exit(Transfer transfer)
{
    static const StackCheck check = {
        end_allocation,
        1,
        {{.guest_offset = GUEST_SP, .kind = TEST_IS_ABOVE, .limit = &allocations_stack_limit}}};
    return options.wants_data && transfer == TRANSFER_RETURN ? &check : NULL;
}

IRDirty *data_calls_after(const IRStmt *statement)
{
    if (!options.wants_data || !profile_follower || !profile_follower->note_count_of_one ||
        statement->tag != Ist_Store)
        return NULL;
    const IRExpr *value = statement->Ist.Store.data;
    bool is_one = value->tag == Iex_Const && value->Iex.Const.con->tag == Ico_U64 &&
                  value->Iex.Const.con->Ico.U64 == 1;
    return is_one ? call_with(profile_follower->note_count_of_one, statement->Ist.Store.addr)
                  : NULL;
}

#include "engine/amd64/emit.h"

static Code *const code = &emitted.code;

/*
 *     mov   POINTER, %rax                 or REGISTER(%rbp)
 *     mov   OFFSET(%rax), %rax            if it reads a field, of 8, 4 or 1 bytes
 *     sub   START, %rax                   for a range
 *     cmp   LIMIT, %rax                   or: sub $FIRST, %al; cmp $COUNT, %al
 *     jne   update                        or ja, jae or jb
 *
 * It relies on the block's registers being in the guest's state, as they are before any exit.
 */
static void emit_test(const StackTest *test, Addr update)
{
    x86_with_memory(code, MOV64_R_M, RAX,
                    test->pointer ? x86_at(test->pointer) : x86_in_guest(test->guest_offset));
    if (test->size != 0)
        x86_read(code, RAX, x86_offset(RAX, test->offset), test->size);
    if (test->kind == TEST_IS_AMONG) {
        tl_assert(test->size == 1);
        x86_with_register(code, SUB8_M_I8, NO_REGISTER, RAX);
        x86_append(code, test->first, 1);
        x86_with_register(code, CMP8_M_I8, NO_REGISTER, RAX);
        x86_append(code, test->count, 1);
    } else {
        bool has_start = test->kind == TEST_IS_OUTSIDE;
        if (has_start)
            x86_with_memory(code, SUB64_R_M, RAX, x86_at(test->limit));
        x86_with_memory(code, CMP64_R_M, RAX, x86_at(test->limit + has_start));
    }
    static const Condition conditions[] = {[TEST_DIFFERS] = IF_NOT_EQUAL,
                                           [TEST_IS_ABOVE] = IF_ABOVE,
                                           [TEST_IS_OUTSIDE] = IF_NOT_BELOW,
                                           [TEST_IS_AMONG] = IF_BELOW};
    emit_call_if(conditions[test->kind], update, NO_REGISTER, CALL_AT_EXIT);
}

/* After an update the block goes on below the check's last test. */
void emit_stack_checks(const StackChecks *checks, Addr fixed_target, Register target)
{
    if (checks->update_at) {
        bool is_fixed = checks->address != 0 || target == NO_REGISTER;
        if (is_fixed)
            x86_load(code, RAX, checks->address != 0 ? checks->address : fixed_target);
        emit_call((Addr)checks->update_at, is_fixed ? NO_REGISTER : target, CALL_AT_EXIT);
    }
    for (size_t i = 0; i < COUNT_OF(checks->checks); i++) {
        const StackCheck *check = checks->checks[i];
        if (check && check->test_count == 0)
            emit_call((Addr)check->update, NO_REGISTER, CALL_AT_EXIT);
        for (size_t test = 0; check && test < check->test_count; test++)
            emit_test(&check->tests[test], (Addr)check->update);
        emit_resume();
    }
}

#include "engine/amd64/emit.h"
#include "engine/amd64/trampolines.h"

/* A jump to a call of a function, after which the block goes on at `resume`. */
typedef struct {
    size_t jump, resume;
    Addr function;
    Register argument;
    CallPlace place;
} ConditionalCall;

static Code *const code = &emitted.code;

static ConditionalCall calls[BLOCK_STRETCH_LIMIT];
static size_t call_count, resumed_count;

void emit_calls_start(void)
{
    call_count = resumed_count = 0;
}

/*
 *     mov   %ARGUMENT, %rax
 *     mov   $FUNCTION, %r11
 *     call  *trampoline_helper
 *
 * At an exit nothing is left in vector registers, so a shorter trampoline does.
 */
void emit_call(Addr function, Register argument, CallPlace place)
{
    if (argument != NO_REGISTER)
        x86_with_register(code, MOV64_M_R, argument, RAX);
    x86_load(code, R11, function);
    x86_with_memory(
        code, CALL_M, NO_REGISTER,
        x86_at(place == CALL_AT_EXIT ? &trampoline_helper_at_exit : &trampoline_helper));
}

void emit_call_if(Condition condition, Addr function, Register argument, CallPlace place)
{
    tl_assert(call_count < COUNT_OF(calls));
    calls[call_count++] =
        (ConditionalCall){x86_jump(code, condition), 0, function, argument, place};
}

void emit_resume(void)
{
    while (resumed_count < call_count)
        calls[resumed_count++].resume = code->size;
}

/*
 *     CALL
 *     jmp   resume
 */
void emit_conditional_calls(void)
{
    for (const ConditionalCall *call = calls; call < calls + call_count; call++) {
        x86_aim_jump(code, call->jump, code->size);
        emit_call(call->function, call->argument, call->place);
        x86_aim_jump(code, x86_jump(code, ALWAYS), call->resume);
    }
}

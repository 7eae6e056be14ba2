/* The portable back end. It has only valgrind's intermediate code, and valgrind's own linking. */
#include "engine/ir/stretch_contexts.h"
#include "engine/ir/tracing.h"
#include "engine/profile/profile.h"

static void init(void)
{
}

static HostCode compile(VexTranslateArgs *job, VexTranslateResult *result)
{
    *result = __real_LibVEX_Translate(job);
    return (HostCode){job->host_bytes, (uint16_t)*job->host_bytes_used};
}

static void install(const Installation *installation, uint8_t *bytes UNUSED)
{
    if (profile_kind == PROFILE_OF_CODE)
        stretch_contexts_define(installation);
}

static void run(UWord *outcome, GuestState *guest, Addr code)
{
    trace_open(guest);
    __real_vgPlain_disp_run_translations(outcome, guest, code);
}

static void settle(bool has_left)
{
    trace_simulate();
    if (has_left)
        trace_close();
}

const Backend ir_backend = {.name = "ir",
                            .init = init,
                            .start_block = tracing_start_block,
                            .add_statement = addStmtToIRSB,
                            .add_hook = tracing_add_hook,
                            .add_access = tracing_add_access,
                            .add_exit = tracing_add_exit,
                            .compile = compile,
                            .install = install,
                            .is_full = stretch_contexts_are_nearly_full,
                            .forget = stretch_contexts_forget,
                            .run = run,
                            .settle = settle};

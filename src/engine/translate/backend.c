#include "engine/translate/backend.h"

#include "engine/core/options.h"
#include "engine/data/data.h"

#include <libvex_trc_values.h>

static const Backend *const backends[] = {
#define BACKEND(name) &name##_backend,
#include "engine/backends.def"
#undef BACKEND
};

const Backend *backend;

void backend_init(void)
{
    for (size_t i = 0; !backend && i < COUNT_OF(backends); i++)
        if (!options.backend || VG_STREQ(options.backend, backends[i]->name))
            backend = backends[i];
    if (!backend) {
        VG_(fmsg)
        ("the engine has no back end %s; leave the option out, or use ir\n", options.backend);
        VG_(exit)(1);
    }
    backend->init();
}

/*
 * Translated code leaves when a counter of blocks runs out. For --data it leaves more often, but
 * valgrind gets the counter as it would have been, and so switches threads at the same places.
 */
WRAPPER(void, vgPlain_disp_run_translations, (UWord * outcome, GuestState *guest, Addr code))
{
    UInt *counter = &guest->host_EvC_COUNTER;
    UInt held_back = options.wants_data ? *counter - MIN(*counter, data_block_limit) : 0;
    running_guest = guest;
    *counter -= held_back;
    backend->run(outcome, guest, code);
    if (held_back > 0 && (Int)*counter < 0) {
        *counter = 0;
        *outcome = VEX_TRC_JMP_BORING;
    }
    *counter += held_back;
}

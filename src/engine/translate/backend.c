#include "engine/translate/backend.h"

#include "engine/core/options.h"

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

WRAPPER(void, vgPlain_disp_run_translations, (UWord * outcome, GuestState *guest, Addr code))
{
    running_guest = guest;
    backend->run(outcome, guest, code);
}

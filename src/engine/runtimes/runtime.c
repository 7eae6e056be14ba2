#include "engine/runtimes/runtime.h"

static const Runtime *const runtimes[] = {
#define RUNTIME(name) &name##_runtime,
#include "engine/runtimes/runtimes.def"
#undef RUNTIME
};

void runtimes_init(void)
{
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        runtimes[i]->init();
}

void runtimes_start(void)
{
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (runtimes[i]->start)
            runtimes[i]->start();
}

const char *runtimes_find_substitute(const SystemCall *call)
{
    const char *path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(runtimes); i++)
        if (runtimes[i]->find_substitute)
            path = runtimes[i]->find_substitute(call);
    return path;
}

void runtimes_after_system_call(const SystemCall *call)
{
    for (size_t i = 0; !sr_isError(call->result) && i < COUNT_OF(runtimes); i++)
        if (runtimes[i]->after_system_call)
            runtimes[i]->after_system_call(call);
}

const StackFollower *runtimes_find_follower(uint64_t *key)
{
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (runtimes[i]->follower && (*key = runtimes[i]->follower->prepare()) != 0)
            return runtimes[i]->follower;
    return NULL;
}

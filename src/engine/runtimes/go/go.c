#include "engine/core/loaded_code.h"
#include "engine/runtimes/go/seeds.h"
#include "engine/runtimes/go/testing.h"
#include "engine/runtimes/runtime.h"

static void init(void)
{
    go_seeds_init();
    go_testing_init();
}

static void start(void)
{
    if (!loaded_code_has_go())
        return;
    go_seeds_start();
    go_testing_start();
}

const Runtime go_runtime = {init, start, .after_system_call = go_seeds_after_system_call};

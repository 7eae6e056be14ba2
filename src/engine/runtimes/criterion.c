/* Reports Criterion.rs where it would loop by the clock, as under cargo bench. */
#include "engine/core/channel.h"
#include "engine/core/loaded_code.h"
#include "engine/runtimes/calibration.h"
#include "engine/runtimes/runtime.h"

static bool is_loaded;

static bool note_loaded(const LoadedCode *code UNUSED)
{
    return is_loaded = true;
}

static void init(void)
{
    static const NamedHook none[] = {{0}};
    static const HookSet set = {"_ZN9criterion7bencher*", none, note_loaded};
    loaded_code_watch(&set);
}

static void start(void)
{
    if (is_loaded && calibration_has_argument("--bench") && !calibration_has_argument("--test") &&
        !calibration_has_argument("--list"))
        channel_send(ENGINE_CALIBRATES, NULL, 0, NULL);
}

const Runtime criterion_runtime = {.init = init, .start = start};

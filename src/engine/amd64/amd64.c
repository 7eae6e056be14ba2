/* The back end for x86-64. It adds its own machine code to valgrind's, and simulates hits there. */
#include "engine/amd64/emit.h"
#include "engine/amd64/generate.h"
#include "engine/amd64/held_costs.h"
#include "engine/amd64/trampolines.h"
#include "engine/profile/stretch_runs.h"
#include "engine/sim/stretch_counters.h"

static void init(void)
{
    generate_init();
    held_costs_init();
    code_cache_init();
}

static void fill_in(uint8_t *place, uint32_t value)
{
    __builtin_memcpy(place, &value, sizeof value);
}

/* The counters lie in the first 2 GiB, as all of the engine's variables do. */
static void install(const Installation *installation, uint8_t *bytes)
{
    for (const Stretch *stretch = installation->stretches;
         stretch < installation->stretches + installation->stretch_count; stretch++) {
        if (stretch->cells_offset != 0)
            fill_in(bytes + stretch->cells_offset,
                    emit_profile_tallies(stretch) ? (uint32_t)(Addr)held_costs_pack(stretch)
                                                  : (uint32_t)(Addr)stretch_counters_find(stretch));
        if (stretch->tag_offset != 0)
            fill_in(bytes + stretch->tag_offset,
                    stretch_runs_define(block.address, stretch, installation->instructions));
    }
}

/* A fault leaves translated code by a longjmp, which loses the registers. */
static void settle(bool has_left)
{
    if (!has_left)
        return;
    held_costs_settle();
    if (!trampolines_hold_registers)
        return;
    trampolines_hold_registers = false;
    first_level_restore_clock();
    predictor_history = 0;
}

const Backend amd64_backend = {.name = "amd64",
                               .init = init,
                               .start_block = plan_start_block,
                               .add_statement = plan_add_statement,
                               .add_hook = plan_add_hook,
                               .add_access = plan_add_access,
                               .add_exit = plan_add_exit,
                               .compile = generate_block,
                               .install = install,
                               .is_full = code_cache_is_full,
                               .forget = code_cache_forget,
                               .release = code_layout_release,
                               .run = trampolines_run,
                               .settle = settle};

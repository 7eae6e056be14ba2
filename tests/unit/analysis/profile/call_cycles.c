#include "support.h"

#include "analysis/profile/call_cycles.h"

enum { NODES = 20 };

Test(cycles, components_are_the_sets_that_reach_each_other)
{
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(CostMap) calls;
        cost_map_init(&calls, 1);
        bool reaches[NODES][NODES] = {{false}};
        for (guint32 i = 0; i < seed % 45; i++) {
            CostKey key = {.call = {g_rand_int(random) % NODES, g_rand_int(random) % NODES, 0, 0}};
            cost_map_insert(&calls, key);
            reaches[key.call.caller][key.call.callee] = true;
        }
        for (int via = 0; via < NODES; via++)
            for (int i = 0; i < NODES * NODES; i++)
                reaches[i / NODES][i % NODES] |= reaches[i / NODES][via] && reaches[via][i % NODES];
        g_autofree uint32_t *components = cycles_find(NODES, &calls);
        for (int a = 0; a < NODES; a++)
            for (int b = 0; b < a; b++)
                cr_assert_eq(components[a] == components[b], reaches[a][b] && reaches[b][a]);
    }
}

Test(cycles, a_chain_of_a_million_calls_needs_no_stack)
{
    enum { LENGTH = 1000000 };
    g_auto(CostMap) calls;
    cost_map_init(&calls, 1);
    for (uint32_t i = 0; i < LENGTH; i++)
        cost_map_insert(&calls, (CostKey){.call = {i, (i + 1) % LENGTH, 0, 0}});
    g_autofree uint32_t *components = cycles_find(LENGTH, &calls);
    cr_assert_eq(components[0], components[LENGTH - 1]);
}

#include "engine/amd64/compiler/nodes.h"

Nodes nodes;

void nodes_start(void)
{
    nodes.count = NO_VALUE + 1;
    nodes.has_failed = false;
    nodes_constant(0);
}

Value nodes_fail(void)
{
    nodes.has_failed = true;
    return NO_VALUE + 1;
}

void nodes_find_last_uses(void)
{
    for (Value user = nodes.count - 1; user > NO_VALUE; user--) {
        const Node *node = &nodes.at[user];
        if (node->last_use == NO_VALUE && !node_has_effect(node))
            continue;
            /* All missing inputs would wait for one place in memory. */
#pragma GCC unroll 8
        for (size_t i = 0; i < INPUT_LIMIT; i++) {
            if (node->inputs[i] == NO_VALUE)
                continue;
            Value *last_use = &nodes.at[node->inputs[i]].last_use;
            *last_use = MAX(*last_use, user);
        }
    }
}

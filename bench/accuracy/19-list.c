/* Sums a list that was linked in random order, or the array of its nodes. */
#include "pair.h"

enum { ROUNDS = 37 };
enum { COUNT = 150000 };
static struct node {
    struct node *next;
    uint64_t value;
} nodes[COUNT];

APART static uint64_t total(void)
{
    uint64_t sum = 0;
    if (AFTER)
        for (int i = 0; i < COUNT; i++)
            sum += nodes[i].value;
    else
        for (const struct node *node = nodes; node; node = node->next)
            sum += node->value;
    return sum;
}

int main(void)
{
    uint64_t sum = 0;
    for (uint32_t i = 1; i < COUNT; i++) {
        struct node *previous = &nodes[next_random() % i];
        nodes[i] = (struct node){previous->next, i};
        previous->next = &nodes[i];
    }
    for (int round = 0; round < ROUNDS; round++)
        sum += total();
    return report(sum);
}

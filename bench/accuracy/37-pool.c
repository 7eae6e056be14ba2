/* Builds and drops lists of nodes from malloc, or from a pool. */
#include "pair.h"

enum { ROUNDS = 70 };
enum { COUNT = 20000 };
static struct node {
    struct node *next;
    uint64_t value, spare[4];
} pool[COUNT];

int main(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct node *head = NULL;
        for (int i = 0; i < COUNT; i++) {
            struct node *node = AFTER ? &pool[i] : allocate(sizeof *node);
            node->next = head;
            node->value = next_random();
            head = node;
        }
        while (head) {
            struct node *next = head->next;
            sum += head->value;
            if (!AFTER)
                free(head);
            head = next;
        }
    }
    return report(sum);
}

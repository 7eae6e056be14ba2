/* Looks up keys in a search tree, or in a sorted array. */
#include "pair.h"

enum { ROUNDS = 350000 };
enum { COUNT = 30000 };
static struct node {
    struct node *left, *right;
    uint32_t key;
} * root;
static uint32_t keys[COUNT];

static struct node **find(uint32_t key)
{
    struct node **link = &root;
    while (*link && (*link)->key != key)
        link = key < (*link)->key ? &(*link)->left : &(*link)->right;
    return link;
}

static void insert(uint32_t key)
{
    struct node **link = find(key);
    if (*link)
        return;
    *link = allocate(sizeof **link);
    **link = (struct node){NULL, NULL, key};
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(keys, COUNT, 100000);
    if (AFTER)
        qsort(keys, COUNT, sizeof *keys, compare_numbers);
    else
        for (int i = 0; i < COUNT; i++)
            insert(keys[i]);
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t key = next_random() % 100000;
        if (AFTER)
            sum += bsearch(&key, keys, COUNT, sizeof key, compare_numbers) != NULL;
        else
            sum += *find(key) != NULL;
    }
    return report(sum);
}

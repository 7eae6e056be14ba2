/* Looks up keys in a table with chains, or with open addressing. */
#include "pair.h"

enum { ROUNDS = 2500000 };
enum { BITS = 18, SLOTS = 1 << BITS, KEYS = 120000 };
static struct entry {
    struct entry *next;
    uint32_t key;
} * chains[SLOTS];
static uint32_t slots[SLOTS];

static uint32_t hash(uint32_t key)
{
    return (key ^ key >> 9) * 2654435761U >> (32 - BITS);
}

static uint32_t *probe(uint32_t key)
{
    uint32_t at = hash(key);
    while (slots[at] && slots[at] != key)
        at = (at + 1) % SLOTS;
    return &slots[at];
}

static void insert(uint32_t key)
{
    if (AFTER) {
        *probe(key) = key;
        return;
    }
    struct entry *entry = allocate(sizeof *entry);
    *entry = (struct entry){chains[hash(key)], key};
    chains[hash(key)] = entry;
}

static int contains(uint32_t key)
{
    if (AFTER)
        return *probe(key) != 0;
    const struct entry *entry = chains[hash(key)];
    while (entry && entry->key != key)
        entry = entry->next;
    return entry != NULL;
}

int main(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < KEYS; i++)
        insert(1 + next_random() % 400000);
    for (int round = 0; round < ROUNDS; round++)
        sum += contains(1 + next_random() % 400000) != 0;
    return report(sum);
}

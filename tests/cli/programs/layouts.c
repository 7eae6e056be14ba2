/* Each layout misses in one way. With FIXED, it follows the advice for that. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifndef FIXED
#define FIXED 0
#endif
#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif

enum { COUNT = 20000, PASSES = 8 };

static unsigned scatter(unsigned i)
{
    i = (i + 1) * 2654435761U;
    return (i ^ i >> 15) % COUNT;
}

struct node {
    long key;
#if FIXED
    long value;
#endif
    char note[112];
#if !FIXED
    long value;
#endif
};

APART static long reorder(void)
{
    struct node *nodes = aligned_alloc(64, COUNT * sizeof *nodes); /* the nodes */
    memset(nodes, 0, COUNT * sizeof *nodes);
    long sum = 0;
    for (unsigned i = 0; i < PASSES * COUNT; i++)
        sum += nodes[scatter(i)].key ? 0 : nodes[scatter(i)].value; /* both fields */
    return sum;
}

struct particle {
    double mass;
    char rest[FIXED ? 0 : 56];
};

static struct particle particles[COUNT] __attribute__((aligned(64)));

APART static long split(void)
{
    long sum = 0;
    for (unsigned pass = 0; pass < PASSES; pass++)
        for (volatile struct particle *each = particles; each < particles + COUNT; each++)
            sum += each->mass > 1;
    return sum;
}

struct customer {
    char name[56];
    long limit;
};

struct order {
    struct customer *customer;
    long limit;
};

APART static void *xmalloc(size_t size)
{
    return calloc(1, size);
}

APART static long reach(void)
{
    struct order *orders = xmalloc(COUNT * sizeof *orders);
    for (unsigned i = 0; i < COUNT; i++)
        orders[i].customer = xmalloc(sizeof(struct customer)); /* the customers */
    long sum = 0;
    for (unsigned i = 0; i < PASSES * COUNT; i++)
        sum += FIXED ? orders[scatter(i)].limit : orders[scatter(i)].customer->limit;
    return sum;
}

static volatile float image[128][1024 + FIXED * 16] __attribute__((aligned(64)));

APART static long pad(void)
{
    long sum = 0;
    for (unsigned x = 0; x < 1024; x++)
        for (unsigned y = 0; y < 128; y++)
            sum += image[y][x] > 1;
    return sum;
}

static volatile double table[1000][200];

APART static long interchange(void)
{
    long sum = 0;
    for (unsigned a = 0; a < (FIXED ? 1000 : 200); a++)
        for (unsigned b = 0; b < (FIXED ? 200 : 1000); b++)
            sum += (FIXED ? table[a][b] : table[b][a]) > 1;
    return sum;
}

static volatile long samples[131072] __attribute__((aligned(64)));

APART static long block(void)
{
    enum { PIECE = FIXED ? 1024 : 131072 };
    for (unsigned start = 0; start < 131072; start += PIECE)
        for (unsigned pass = 0; pass < PASSES; pass++)
            for (unsigned i = start; i < start + PIECE; i++)
                samples[i] += pass;
    return 0;
}

APART static long offset(void)
{
    volatile char *pages[24];
    for (unsigned i = 0; i < 24; i++)
        pages[i] =
            (char *)memset(aligned_alloc(4096, 4096 * (2 + i * i % 7)), 0, 4096) + FIXED * 64 * i;
    for (unsigned i = 0; i < PASSES * COUNT; i++)
        pages[i % 24][0]++;
    return 0;
}

static volatile struct counters {
    long left;
    char gap[FIXED * 64];
    long right;
} counters __attribute__((aligned(64)));

static pthread_barrier_t start;

static void *count(void *counter)
{
    pthread_barrier_wait(&start);
    for (unsigned i = 0; i < 4000000; i++)
        ++*(volatile long *)counter;
    return NULL;
}

static long count_in_threads(volatile long *first, volatile long *second)
{
    pthread_t threads[2];
    pthread_barrier_init(&start, NULL, 2);
    pthread_create(&threads[0], NULL, count, (void *)first);
    pthread_create(&threads[1], NULL, count, (void *)second);
    return pthread_join(threads[0], NULL) + pthread_join(threads[1], NULL);
}

APART static long fill(volatile char *bytes, unsigned size)
{
    for (unsigned i = 0; i < size; i += 64)
        bytes[i] = 0;
    return 0;
}

APART static long frame(void)
{
    char buffer[640000];
    return fill(buffer, sizeof buffer) + buffer[0];
}

int main(int count_of_words, char **words)
{
    const char *name = words[count_of_words - 1];
    static const struct {
        const char *name;
        long (*run)(void);
    } cases[] = {
        {"reorder", reorder},         {"split", split}, {"inline", reach},  {"pad", pad},
        {"interchange", interchange}, {"block", block}, {"offset", offset}, {"frame", frame}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(name, cases[i].name) == 0)
            return (int)cases[i].run();
    if (strcmp(name, "in-turn") == 0) {
        pthread_t thread;
        pthread_barrier_init(&start, NULL, 1);
        pthread_create(&thread, NULL, count, (void *)&counters.left);
        pthread_join(thread, NULL);
        pthread_create(&thread, NULL, count, (void *)&counters.right);
        return pthread_join(thread, NULL);
    }
    return (int)count_in_threads(&counters.left,
                                 strcmp(name, "align") == 0 ? &counters.right : &counters.left);
}

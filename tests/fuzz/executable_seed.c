/* scripts/fuzz compiles this into the first input of the target `executable`. */

long sum;

long elsewhere(long number);
long add_squares(long count);

static long square(long number)
{
    return number * number;
}

long add_squares(long count)
{
    for (long i = 0; i < count; i++)
        sum += square(elsewhere(i));
    return sum;
}

struct shelf {
    struct {
        unsigned is_full : 1;
        struct shelf *next;
    } state;
    union {
        long count;
        struct hidden *other;
    };
    int *items[];
} * first_shelf;

long count_shelves(const struct shelf *shelf);
long count_shelves(const struct shelf *shelf)
{
    long count = 0;
    for (const struct shelf *each = shelf; each; each = each->state.next)
        count += each->count;
    return count;
}

/* A type that one file only declares is looked for by its name. */
struct crate {
    struct hidden *lid;
    const struct shelf *rows[2];
    enum { LIGHT, HEAVY } weight;
    void (*open)(void);
};

struct crate *find_crate(void);
long weigh_crates(struct crate *crates, long count);
long weigh_crates(struct crate *crates, long count)
{
    struct crate *found = find_crate();
    for (long i = 0; i < count; i++)
        sum += count_shelves(crates[i].rows[elsewhere((long)&found) & 1]) + found->weight;
    return sum;
}

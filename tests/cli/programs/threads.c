/* Has as many threads alive at once as its argument says. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_barrier_t all_started;

static void *wait_for_all(void *unused)
{
    pthread_barrier_wait(&all_started);
    return unused;
}

int main(int argc, char **argv)
{
    static pthread_t threads[4000];
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    pthread_barrier_init(&all_started, NULL, count + 1);
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, wait_for_all, NULL) != 0)
            return 1;
    wait_for_all(NULL);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%ld ended\n", count);
    return 0;
}

#include "support.h"

#include "base/parallel.h"

typedef struct {
    int next, last;
} Counter;

static bool fill(void *batch, void *context)
{
    Counter *counter = context;
    *(int *)batch = counter->next;
    return counter->next++ < counter->last;
}

static bool use(void *batch, void *context)
{
    Counter *counter = context;
    cr_assert_eq(*(int *)batch, counter->next);
    return counter->next++ < counter->last;
}

Test(parallel, a_pipeline_uses_each_batch_in_order_until_either_side_ends)
{
    const int lasts[] = {0, 1, 3, 4, 5, 500};
    for (size_t i = 0; i < G_N_ELEMENTS(lasts); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(lasts); k++) {
            int batches[PIPELINE_BATCH_COUNT];
            Counter filler = {0, lasts[i]};
            Counter user = {0, lasts[k]};
            Pipeline pipeline = {
                .fill = fill, .fill_context = &filler, .use = use, .use_context = &user};
            for (size_t batch = 0; batch < PIPELINE_BATCH_COUNT; batch++)
                pipeline.batches[batch] = &batches[batch];
            cr_assert_eq(parallel_run_pipeline(&pipeline), lasts[i] < lasts[k]);
            cr_assert_eq(user.next, MIN(lasts[i], lasts[k]) + 1);
            cr_assert_leq(filler.next, user.next + PIPELINE_BATCH_COUNT);
        }
    }
}

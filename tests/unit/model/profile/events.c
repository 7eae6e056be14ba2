#include "support.h"

#include "model/profile/events.h"
#include "model/rows/counters.h"

Test(events, all_counts_follow_from_the_thirteen_events)
{
    Events events = {13,
                     {"Ir", "Dr", "Dw", "I1mr", "D1mr", "D1mw", "I2mr", "DLmr", "DLmw", "Bc", "Bcm",
                      "Bi", "Bim"}};
    int64_t values[] = {4096, 2048, 1024, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1};
    Counts counts = events_to_counts(&events, values);
    cr_assert_eq(counts.data, 3072);
    cr_assert_eq(counts.l2_read, 768);
    cr_assert_eq(counts.l2_miss, 112);
    cr_assert_eq(counts.estimated_cycles, 4096 + 10 * (896 + 5) + 100 * 112);

    Counts derived = counts;
    derived.estimated_cycles = NO_NUMBER;
    counts_derive(&derived);
    cr_assert_arr_eq(&derived, &counts, sizeof counts);
}

Test(events, a_missing_event_leaves_its_metrics_unmeasured)
{
    Counts counts = events_to_counts(&(Events){2, {"Ir", "Dr"}}, (int64_t[]){5, 0});
    cr_assert_eq(counts.data_read, 0);
    cr_assert_eq(counts.data, NO_NUMBER);
    cr_assert_eq(counts.estimated_cycles, NO_NUMBER);
}

Test(counters, packing_sorts_and_survives_any_name)
{
    g_autoptr(Counters) counters = counters_new();
    counters_add(counters, "z", -2);
    counters_add(counters, "a b=c%", 1);
    g_autofree char *packed = counters_pack(counters);
    cr_assert_str_eq(packed, "a%20b%3Dc%25=1 z=-2");
    cr_assert(counters_unpack(packed, counters));
    cr_assert_eq(*(int64_t *)g_tree_lookup(counters, "a b=c%"), 2);
    cr_assert_not(counters_unpack("a=1 b", NULL));
}

#include "support.h"

#include "run/stopwatch.h"

Test(stopwatch, a_message_with_no_process_id_leaves_the_times_whole)
{
    g_autoptr(Findings) findings = findings_new();
    g_autoptr(PhaseTree) tree = phase_tree_new(false);
    g_autoptr(PhaseTracker) tracker = phase_tracker_new(tree, findings);
    g_autoptr(Stopwatch) stopwatch = stopwatch_new(tracker, findings);
    stopwatch_feed(stopwatch, slice_of("benchcli: note count/n=1\n"));
    stopwatch_finish(stopwatch, &(ProcessEnd){.wall_us = 7});
    cr_assert_eq(findings->counts.wall_us, 7);
}

#include "support.h"

#include "run/tool/native/native_log.h"

Test(native_log, a_message_with_no_process_id_leaves_the_times_whole)
{
    g_autoptr(RunData) data = run_data_new();
    g_autoptr(PhaseTree) tree = phase_tree_new(false);
    g_autoptr(PhaseTracker) tracker = phase_tracker_new(tree, data);
    void *reader =
        native_log_new(&(ToolRun){&(Tool){0}, .tracker = tracker, .data = data, .phases = tree});
    native_log_feed(reader, slice_of("benchcli: note count/n=1\n"));
    native_log_finish(reader, &(ProcessEnd){.wall_us = 7});
    native_log_free(reader);
    cr_assert_eq(data->counts.wall_us, 7);
}

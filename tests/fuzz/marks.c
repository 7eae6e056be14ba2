/* All that a running benchmark can send: marks, and the messages of the engine, the probe and the
 * extension. */
#include "fuzz.h"

#include "analysis/results/run_summary.h"
#include "run/tool/tool.h"

static void feed(Slice log, const ToolDriver *driver)
{
    g_autoptr(RunData) data = run_data_new();
    g_autoptr(PhaseTree) tree = phase_tree_new(true);
    g_autoptr(PhaseTracker) tracker = phase_tracker_new(tree, data);
    Tool tool = {.valgrind = &(Valgrind){0},
                 .wants_profile = true,
                 .wants_phases = true,
                 .names_php_functions = true};
    void *reader = driver->reader_new(&(ToolRun){&tool, "/dev/null", NULL, tracker, data});
    driver->reader_feed(reader, log);
    driver->reader_finish(reader, &(ProcessEnd){0});
    driver->reader_free(reader);
    Result whole = result_blank();
    whole.counts = data->counts;
    g_autoptr(Results) rows = results_new();
    results_collect(&whole, rows, NULL);
    phase_tree_add_rows(tree, &whole, rows);
    g_autoptr(Report) report = report_new();
    overview_report(rows, report);
    fuzz_render(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    feed((Slice){(const char *)data, size}, &driver_native);
    feed((Slice){(const char *)data, size}, &driver_cachegrind);
    feed((Slice){(const char *)data, size}, &driver_engine);
    return 0;
}

/* All that a running benchmark can send: marks, and the messages of the probe and the extension. */
#include "fuzz.h"

#include "analysis/overview.h"
#include "run/ledger.h"
#include "run/stopwatch.h"

static void feed(Slice log, bool is_native)
{
    g_autoptr(Findings) findings = findings_new();
    g_autoptr(PhaseTree) tree = phase_tree_new(true);
    g_autoptr(PhaseTracker) tracker = phase_tracker_new(tree, findings);
    if (is_native) {
        g_autoptr(Stopwatch) stopwatch = stopwatch_new(tracker, findings);
        stopwatch_feed(stopwatch, log);
        stopwatch_finish(stopwatch, &(ProcessEnd){0});
    } else {
        Benchmark benchmark = {.wants_profile = true, .php_extension = (char[]){""}};
        g_autoptr(Ledger) ledger = ledger_new("/dev/null", &benchmark, tracker, findings);
        ledger_feed(ledger, log);
        ledger_finish(ledger, false);
    }
    Result whole = result_blank();
    whole.counts = findings->counts;
    g_autoptr(Results) rows = results_new();
    results_collect(&whole, rows, NULL);
    phase_tree_add_rows(tree, &whole, rows);
    g_autoptr(Report) report = report_new();
    overview_report(rows, report);
    fuzz_render(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    feed((Slice){(const char *)data, size}, true);
    feed((Slice){(const char *)data, size}, false);
    return 0;
}

#include "fuzz.h"

#include "analysis/results/run_summary.h"
#include "parse/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Results) rows = fuzz_rows(log_read, data, size);
    g_autoptr(Report) report = report_new();
    run_summary_report(rows, report);
    fuzz_render(report);
    return 0;
}

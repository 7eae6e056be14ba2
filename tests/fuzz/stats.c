#include "fuzz.h"

#include "analysis/results/compare_report.h"
#include "parse/counter_lines.h"
#include "parse/llvm_stats.h"
#include "parse/stat_lines.h"

/* The input is compared with its own first half. */
static void compare_halves(RowReader *read, const uint8_t *data, size_t size)
{
    g_autoptr(Results) before = fuzz_rows(read, data, size / 2);
    g_autoptr(Results) after = fuzz_rows(read, data, size);
    g_autoptr(Limits) limits = limits_new();
    if (before->len == 0 || after->len == 0)
        return;
    g_autoptr(Comparison) comparison =
        comparison_new(before, after, &(CompareRules){.limits = limits}, NULL);
    if (!comparison)
        return;
    g_autoptr(Report) report = report_new();
    comparison_report(comparison, true, report);
    fuzz_render(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    RowReader *const readers[] = {stat_lines_read, llvm_text_read, llvm_json_read,
                                  counter_lines_read};
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        compare_halves(readers[i], data, size);
    return 0;
}

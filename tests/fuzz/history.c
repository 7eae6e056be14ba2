#include "fuzz.h"

#include "analysis/trend/standing.h"
#include "analysis/trend/summary_builder.h"
#include "analysis/trend/timeline_builder.h"
#include "analysis/trend/trend.h"
#include "analysis/trend/trend_report.h"
#include "parse/results_json.h"
#include "render/html/html.h"
#include "store/history/reader.h"

static bool has_no_profile(const char *name G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return false;
}

static const LineMap *load_nothing(const char *before G_GNUC_UNUSED,
                                   const char *after G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return NULL;
}

static StepDetails explain_nothing(const Regression *regression G_GNUC_UNUSED,
                                   void *context G_GNUC_UNUSED)
{
    return (StepDetails){0};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Results) rows =
        fuzz_rows(size > 0 && data[0] == '{' ? results_json_read : history_read, data, size);
    g_autoptr(Limits) limits = limits_new();
    g_autoptr(TimelineBuilder) builder =
        timeline_builder_new(&(TimelineQuery){limits, NAMES("n"), NULL});
    for (size_t i = 0; i < rows->len; i++)
        timeline_builder_add(rows->pdata[i], builder, NULL);
    g_autoptr(Timeline) timeline = timeline_builder_finish(builder, NULL);
    if (!timeline || timeline->tracks->len == 0)
        return 0;
    BatchOrder known_till =
        size % 2 ? NO_BATCH : timeline_batch(timeline, timeline->batches->len / 2);
    trend_find_changes(timeline, (TrendWindow){NO_BATCH, known_till});
    g_autoptr(Report) report = report_new();
    ProfileSource profiles = {load_nothing, has_no_profile, NULL};
    trend_find_causes(timeline, &profiles, 0);
    trend_judge(timeline, &profiles, (TrendWindow){NO_BATCH, known_till});
    trend_report(timeline, "", TREND_EVERY_COUNT, report);
    fuzz_render(report);
    FILE *page = fopen("/dev/null", "w");
    g_autoptr(TrendSummary) story = trend_summary_new(timeline, NULL, NULL, NULL);
    render_html(page, &(PageSource){story, "title", "https://example.org/", explain_nothing, NULL});
    fclose(page);
    return 0;
}

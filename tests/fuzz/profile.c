#include "fuzz.h"

#include "analysis/data/data_changes.h"
#include "analysis/data/data_report.h"
#include "analysis/data/line_data.h"
#include "analysis/profile/diff.h"
#include "analysis/profile/flame.h"
#include "analysis/profile/line_changes.h"
#include "analysis/profile/top.h"
#include "parse/callgrind.h"
#include "parse/profile_row.h"
#include "render/flame/flame.h"
#include "render/html/data_page.h"
#include "store/profile_writer.h"

/* Without lines, the reader takes runs of costs at once. */
static void check_quick_reading(const Profile *full, const uint8_t *data, size_t size)
{
    g_autoptr(Input) input = fuzz_input(data, size);
    g_autoptr(Profile) quick = profile_new(PROFILE_FUNCTIONS);
    if (callgrind_read(input, quick, NULL) &&
        memcmp(quick->totals, full->totals, sizeof full->totals) != 0)
        abort();
}

static void draw(const FlameGraph *graph)
{
    FILE *stream = fopen("/dev/null", "w");
    flame_write_svg(stream, graph);
    flame_write_folded(stream, graph);
    flame_write_speedscope(stream, graph);
    fclose(stream);
}

static void show_data(const Profile *profile)
{
    g_autoptr(DataSummary) summary = data_summary_new(profile, false, NULL);
    if (!summary)
        return;
    g_autoptr(Report) report = report_new();
    data_report(summary, SIZE_MAX, 5, report);
    FILE *stream = fopen("/dev/null", "w");
    render_data_page(stream, summary, report);
    fclose(stream);
    data_changes_report((const Profile *[]){profile, profile}, 5, report);
    line_data_free(line_data_new(profile));
    fuzz_render(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_ptr_array_unref(fuzz_rows(profile_row_read, data, size));
    g_autoptr(Input) input = fuzz_input(data, size);
    g_autoptr(Profile) profile = profile_new(PROFILE_ALL);
    g_autoptr(GError) error = NULL;
    bool is_good = callgrind_read(input, profile, &error);
    fuzz_check(is_good, error);
    if (!is_good)
        return 0;
    check_quick_reading(profile, data, size);
    profile_save(profile, "/dev/null", NULL);
    show_data(profile);
    char *no_events[] = {NULL};
    g_autoptr(Report) report = report_new();
    g_autoptr(Pairing) pairing = pairing_new(profile, profile, NULL, NULL);
    if (pairing)
        diff_report(pairing, no_events, 5, report, NULL);
    g_autoptr(LineMap) map = pairing ? line_map_new(pairing) : NULL;
    g_autoptr(GArray) changes G_GNUC_UNUSED =
        map && profile->events.count > 0
            ? line_changes_find(map, (LineQuery){profile->events.names[0], "", true}, NULL)
            : NULL;
    TopQuery query = {.mode = size % 2 ? TOP_INCLUSIVE : TOP_SELF,
                      .by = (GroupBy)(size % 3),
                      .events = no_events,
                      .limit = 5};
    if (top_report(profile, &query, report, NULL))
        fuzz_render(report);
    g_autoptr(FlameGraph) graph = flame_build(size % 2 ? profile : NULL, profile, NULL, NULL, NULL);
    if (graph)
        draw(graph);
    return 0;
}

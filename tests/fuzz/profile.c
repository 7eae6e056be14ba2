#include "fuzz.h"

#include "analysis/profile/diff.h"
#include "analysis/profile/top.h"
#include "parse/callgrind.h"
#include "parse/profile_row.h"
#include "store/profile_writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_ptr_array_unref(fuzz_rows(profile_row_read, data, size));
    g_autoptr(Input) input = fuzz_input(data, size);
    g_autoptr(Profile) profile = profile_new(PROFILE_LINES);
    g_autoptr(GError) error = NULL;
    bool is_good = callgrind_read(input, profile, &error);
    fuzz_check(is_good, error);
    if (!is_good)
        return 0;
    profile_save(profile, "/dev/null", NULL);
    char *no_events[] = {NULL};
    g_autoptr(Report) report = report_new();
    g_autoptr(Pairing) pairing = pairing_new(profile, profile, NULL, NULL);
    if (pairing)
        diff_report(pairing, no_events, 5, report, NULL);
    TopQuery query = {.mode = size % 2 ? TOP_INCLUSIVE : TOP_SELF,
                      .by = (GroupBy)(size % 3),
                      .events = no_events,
                      .limit = 5};
    if (top_report(profile, &query, report, NULL))
        fuzz_render(report);
    return 0;
}

#include "cli/data_output.h"

#include "analysis/data/data_report.h"
#include "analysis/profile/top.h"
#include "base/output.h"
#include "cli/own_pages.h"
#include "cli/profile_options.h"
#include "render/html/data_page.h"

static const char *const events[] = {"data_l1_miss", "l2_miss", NULL};
static const char *const tables[] = {"data", "sizes", "advice", NULL};

bool data_output_is_page(const Settings *settings)
{
    g_autofree char *name = g_ascii_strdown(settings_text(settings, KEY_output, ""), -1);
    return g_str_has_suffix(name, ".html") || g_str_has_suffix(name, ".htm");
}

static bool starts_as_data_page(Slice start)
{
    return starts_as_page(start) &&
           slice_contains(start, "\n<title>" DATA_PAGE_TITLE " - benchcli</title>\n");
}

static bool may_write_page(const char *path, GError **error)
{
    if (!output_may_replace(path, starts_as_data_page, "a page of misses by data", error))
        return false;
    g_autoptr(Input) input =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? input_open(path, NULL) : NULL;
    if (input && input_peek(input).length > 0 && page_find_state(input) != PAGE_UNEDITED)
        return error_set_at(
            error, path, input_line_number(input),
            "the page has been edited, so it is left alone; choose another name, or remove it");
    g_autoptr(Output) trial = output_open(path, error);
    return trial != NULL;
}

bool data_output_check(const Settings *settings, bool is_of_data, GError **error)
{
    const Setting *table = settings_find(settings, KEY_table);
    if (!is_of_data)
        return !table ||
               setting_reject(table, error, "is only for the misses by data; leave it out");
    static const SettingKey of_functions[] = {KEY_inclusive, KEY_callers, KEY_callees, KEY_match};
    for (size_t i = 0; i < G_N_ELEMENTS(of_functions); i++)
        if (settings_find(settings, of_functions[i]))
            return setting_reject(settings_find(settings, of_functions[i]), error,
                                  "is for functions, and not for data; leave it out");
    return settings_choice(settings, KEY_event, events, &(size_t){0}, error) &&
           settings_choice(settings, KEY_table, tables, &(size_t){0}, error) &&
           (!data_output_is_page(settings) ||
            may_write_page(settings_text(settings, KEY_output, ""), error));
}

bool data_output_show(const Settings *settings, Renderer *render, const Profile *profile,
                      GError **error)
{
    size_t event = 0;
    size_t table = 0;
    size_t view_limit = TOP_USUAL_LIMIT;
    if (!settings_choice(settings, KEY_event, events, &event, error) ||
        !settings_choice(settings, KEY_table, tables, &table, error) ||
        !profile_view_limit(settings, &view_limit, error))
        return false;
    size_t limit = settings_find(settings, KEY_number) ? view_limit : SIZE_MAX;
    g_autoptr(DataSummary) summary = data_summary_new(profile, event > 0, error);
    if (!summary)
        return false;
    g_autoptr(Report) report = report_new();
    data_report(summary, limit, view_limit, report);
    g_ptr_array_insert(report->data, 0, g_ptr_array_steal_index(report->data, (guint)table));
    if (!data_output_is_page(settings)) {
        console_print(render, report);
        return true;
    }
    g_autoptr(Output) output = output_open(settings_text(settings, KEY_output, ""), error);
    if (output)
        render_data_page(output_stream(output), summary, report);
    return output && output_commit(output, error);
}

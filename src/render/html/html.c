#include "render/html/html.h"

#include "base/assets.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "render/html/document.h"
#include "render/html/page.h"

#include <inttypes.h>
#include <math.h>

void page_write(const Page *page, const char *start, const char *text, const char *end)
{
    fputs(start, page->stream);
    text_write_markup(page->stream, text);
    fputs(end, page->stream);
}

void page_write_parameter(const Page *page, const char *start, const char *value)
{
    g_autofree char *printable = text_printable(slice_of(value));
    g_autofree char *escaped = g_uri_escape_string(printable, "/", FALSE);
    fprintf(page->stream, "%s%s", start, escaped);
}

void page_link_chart(const Page *page, const Track *track, const TrendChange *change)
{
    page_write_parameter(page, "<a href=\"#chart=", track->benchmark);
    if (change) {
        page_write_parameter(page, "&amp;phase=", track->phase);
        page_write_parameter(page, "&amp;count=", change->series->metric);
        fprintf(page->stream, "&amp;pick=%" PRId64 "-%" PRId64,
                track_point(track, change->start)->order.time,
                change_end(track, change)->order.time);
    }
    g_autofree char *title = result_title(track->benchmark, change ? track->phase : "");
    page_write(page, "\">", title, "</a>");
}

void page_write_machine(const Page *page, const Regression *regression)
{
    const Result *setup = change_end(regression->track, regression->change)->setup;
    if (!regression->has_own_series)
        return;
    page_write(page, " <small>on ", setup->host, "");
    page_write(page, " ", setup->label, "</small> ");
}

NumberText page_percent(double percent)
{
    NumberText number = {""};
    if (isinf(percent))
        g_strlcpy(number.text, "from 0", sizeof number.text);
    else if (isfinite(percent))
        g_snprintf(number.text, sizeof number.text, fabs(percent) < 0.005 ? "0.00%%" : "%+.2f%%",
                   percent);
    return number;
}

static void write_top(const Page *page)
{
    const TrendSummary *summary = page->source->summary;
    size_t count = page->timeline->batches->len;
    page_write(page, "<header><h1>", page->source->title, "</h1>\n");
    page_write(page,
               summary->unfixed->len > 0 || (summary->gaps->len > 0 &&
                                             g_array_index(summary->gaps, Gap, 0).kind != GAP_NEW)
                   ? "<p id=headline class=worse>"
                   : "<p id=headline>",
               summary->headline, "</p>\n");
    fprintf(page->stream,
            "<p class=faint>%s batch%s from %s to %s UTC. <a href=#overview>Overview</a> <a "
            "href=#charts>Charts</a></p></header>\n",
            number_grouped((int64_t)count).text, count == 1 ? "" : "es",
            timestamp_format_day(batch_order_date(timeline_batch(page->timeline, 0))).text,
            timestamp_format(batch_order_date(timeline_batch(page->timeline, count - 1))).text);
}

static void write_page(FILE *stream, const void *data)
{
    const PageSource *source = data;
    json_auto_t *flames = json_array();
    Page page = {stream, source, source->summary->timeline, flames, 0, 0};
    write_top(&page);
    fputs("<main>\n", stream);
    page_write_regressions(&page);
    page_write_overview(&page);
    fputs("<section id=charts><h2>Charts</h2>\n<noscript><p>The charts and flame graphs need "
          "script.</p></noscript></section>\n</main>\n",
          stream);
    page_write_data(&page);
    fprintf(stream, "<script>\n%s\n%s\n%s\n%s\n%s</script>\n", asset_report_data_js,
            asset_report_view_js, asset_report_plot_js, asset_report_chart_js,
            asset_report_page_js);
}

void render_html(FILE *stream, const PageSource *source)
{
    document_write(stream, source->title, "", write_page, source);
}

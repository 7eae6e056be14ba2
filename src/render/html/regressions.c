/* The page's list of regressions, with a card for each commit. */
#include "base/timestamp.h"
#include "model/rows/revision.h"
#include "render/flame/flame.h"
#include "render/html/page.h"

#include <math.h>

#define ZLIB_CONST
#include <zlib.h>

/* docs/reports.md states these. */
enum { MOST_UNFIXED = 60, MOST_FIXED = 20, MOST_ROWS = 10, OPEN_CARDS = 8 };
enum { MOST_EXPLAINED = 40, FLAME_BUDGET = 800000, FLAME_FRAMES = 800 };

static char *pack_flame(const FlameGraph *graph)
{
    g_autofree char *svg = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&svg, &size);
    flame_write_small_svg(stream, graph, FLAME_FRAMES);
    fclose(stream);
    uLongf packed_size = compressBound(size);
    g_autofree Bytef *packed = g_malloc(packed_size);
    return compress(packed, &packed_size, (const Bytef *)svg, size) == Z_OK
               ? g_base64_encode(packed, packed_size)
               : g_strdup("");
}

static void write_lines(const Page *page, const Table *lines)
{
    fputs("<div class=wide><table class=lines><tr>", page->stream);
    for (size_t column = 0; column < lines->columns->len; column++)
        page_write(page, column_is_text(table_column(lines, column)) ? "<th>" : "<th class=number>",
                   table_column(lines, column)->name, "");
    for (size_t row = 0; row < table_row_count(lines); row++) {
        fputs("\n<tr>", page->stream);
        for (size_t column = 0; column < lines->columns->len; column++) {
            g_autofree char *text =
                cell_display(table_column(lines, column)->type, table_cell(lines, row, column));
            page_write(page,
                       column_is_text(table_column(lines, column)) ? "<td class=name>"
                                                                   : "<td class=number>",
                       text, "");
        }
    }
    fputs("</table></div>", page->stream);
}

static void write_details(Page *page, const Regression *regression)
{
    if (page->explained_count == MOST_EXPLAINED || page->flame_bytes >= FLAME_BUDGET)
        return;
    StepDetails details = page->source->explain(regression, page->source->context);
    g_autoptr(Table) lines = details.lines;
    g_autoptr(FlameGraph) graph = details.flame;
    if (!lines && !graph)
        return;
    page->explained_count++;
    g_autofree char *key = g_strdup_printf(
        "%" G_GINT64_FORMAT " %s", change_end(regression->track, regression->change)->order.time,
        regression->track->benchmark);
    page_write(page, "<tr class=more><td colspan=5><details data-step=\"", key, "\"");
    g_autofree char *flame = graph ? pack_flame(graph) : NULL;
    page->flame_bytes += flame ? strlen(flame) : 0;
    bool has_flame = flame && page->flame_bytes <= FLAME_BUDGET;
    if (has_flame) {
        fprintf(page->stream, " data-flame=%zu", json_array_size(page->flames));
        json_array_append_new(page->flames, json_string(flame));
    }
    fprintf(page->stream, "><summary>Changed lines%s</summary>",
            has_flame ? " and flame graph" : "");
    if (lines)
        write_lines(page, lines);
    fputs("</details>\n", page->stream);
}

static void write_revision(const Page *page, const char *start, const char *revision)
{
    const char *id = revision_for_people(revision);
    bool has_link = page->source->commit_url && revision_is_commit(revision);
    fputs(start, page->stream);
    if (has_link) {
        page_write(page, "<a href=\"", page->source->commit_url, "");
        fprintf(page->stream, "%.*s\">", REVISION_DIGITS, id);
    }
    page_write(page, "<code>", id, has_link ? "</code></a>" : "</code>");
}

/* A rise from 0 has no percentage. */
static NumberText describe_rise(double percent, int64_t amount)
{
    NumberText size = page_percent(percent);
    if (!isfinite(percent))
        g_snprintf(size.text, sizeof size.text, "+%s", number_grouped(amount).text);
    return size;
}

NumberText page_regression_size(const Regression *regression)
{
    return describe_rise(regression_percent(regression), regression_amount(regression));
}

static void write_end(const Page *page, const Regression *regression)
{
    static const char *const starts[FATE_COUNT] = {
        [FATE_FIXED] = "<small class=helped>fixed on",
        [FATE_OFFSET] = "<small>its code still costs more, but faster code offset it on",
        [FATE_UNKNOWN] = "<small class=setup>it stood when its setup was last used, on"};
    Fate fate = regression->change->fate;
    if (!starts[fate])
        return;
    const BatchPoint *end = track_point(regression->track, regression->change->ended_at);
    fprintf(page->stream, " %s %s", starts[fate], timestamp_format_day(point_date(end)).text);
    if (*end->revision && fate != FATE_UNKNOWN)
        write_revision(page, ", first seen at ", end->revision);
    fputs("</small>", page->stream);
}

static void write_row(Page *page, const Regression *regression)
{
    const TrendChange *change = regression->change;
    g_autofree char *cause = change->causes && change->causes->len > 0
                                 ? cause_title(&g_array_index(change->causes, Cause, 0))
                                 : NULL;
    fputs("<tr><td class=name>", page->stream);
    page_link_chart(page, regression->track, change);
    fprintf(page->stream, "<td class=\"number%s\"><b>%s</b>",
            regression_stands(regression) ? " regression" : "",
            page_regression_size(regression).text);
    page_write(page, "<td>", metric_title(change->series->metric), "");
    fprintf(page->stream, "<td class=\"number spare\">%s &rarr; %s",
            number_grouped(change->before).text, number_grouped(change->after).text);
    page_write(page, "<td class=\"name cause\">", cause ? cause : "", "");
    if (*change->note)
        page_write(page, " <small>", change->note, "</small>");
    page_write_machine(page, regression);
    g_autofree char *parts = regression_describe_parts(regression, page->source->summary->bisected);
    if (*parts)
        page_write(page, " <small>bisect names ", parts, "</small>");
    if (regression_stands(regression) && change->before - change->best > change->best / 100)
        page_write(page, " <small>the change is in percent of its best level, ",
                   number_grouped(change->best).text, "</small>");
    if (regression_is_partly_undone(regression))
        fprintf(page->stream, " <small class=helped>partly undone; it was %s</small>",
                describe_rise(number_percent_change(change->before, change->after), change->after)
                    .text);
    write_end(page, regression);
    fputc('\n', page->stream);
    write_details(page, regression);
}

static void write_bisect_hint(const Page *page, Origin origin)
{
    bool may_work =
        origin.kind == ORIGIN_SEVERAL_COMMITS ||
        (origin.kind == ORIGIN_UNCOUNTED_COMMITS && revision_is_commit(origin.last_good));
    if (!may_work)
        return;
    page_write(page, ". To find the commit, run <code>benchcli bisect ",
               revision_for_people(origin.last_good), " ");
    page_write(page, "", revision_for_people(origin.first_bad),
               "</code> with your targets and build");
}

static void write_commit(const Page *page, const Regression *first)
{
    Origin origin = trend_summary_origin(page->source->summary, first);
    const char *revision = origin.first_bad;
    CommitText text = origin.text;
    g_autofree char *title = origin_title(origin);
    page_write(page, "<h3>", title, "</h3>\n<p class=faint>");
    if (origin.kind == ORIGIN_DRIFT)
        fprintf(page->stream, "%s to ", timestamp_format_day(point_date(origin.start)).text);
    fputs(timestamp_format_day(origin.date).text, page->stream);
    if (*revision)
        write_revision(page,
                       origin.kind == ORIGIN_ONE_REVISION ? ", in "
                       : origin.kind == ORIGIN_DRIFT      ? ", up to "
                                                          : ", first seen at ",
                       revision);
    if (origin.kind == ORIGIN_ONE_REVISION && *text.author)
        page_write(page, " by ", text.author, "");
    if (origin.kind > ORIGIN_ONE_REVISION && *text.subject)
        page_write(page, " (", text.subject, ")");
    if (origin.commit_count != 1 && *origin.last_good && origin.last_good != revision)
        write_revision(page, "; last good at ", origin.last_good);
    write_bisect_hint(page, origin);
    fputs("</p>\n", page->stream);
}

static void write_card(Page *page, const GArray *commit)
{
    fputs("<article>", page->stream);
    write_commit(page, regression_at(commit, 0));
    fputs("<table class=rises><tr class=unseen><th>benchmark<th>change<th>count<th>before and "
          "after<th>cause\n",
          page->stream);
    for (size_t i = 0; i < MIN(commit->len, MOST_ROWS); i++)
        write_row(page, regression_at(commit, i));
    fputs("</table>", page->stream);
    if (commit->len > MOST_ROWS)
        fprintf(page->stream, "<p class=faint>%u more benchmarks rose by less.</p>",
                commit->len - MOST_ROWS);
    fputs("</article>\n", page->stream);
}

static void write_cards(Page *page, const GPtrArray *commits, size_t most)
{
    size_t shown = MIN(commits->len, most);
    for (size_t i = 0; i < shown; i++) {
        if (i == OPEN_CARDS)
            fprintf(page->stream, "<details><summary>%zu more</summary>\n", shown - i);
        write_card(page, commits->pdata[i]);
    }
    if (commits->len > shown)
        fprintf(
            page->stream,
            "<p class=faint><code>benchcli trend --all</code> and the workbook have %s more.</p>\n",
            number_grouped((int64_t)(commits->len - shown)).text);
    fputs(shown > OPEN_CARDS ? "</details></section>\n" : "</section>\n", page->stream);
}

static void write_gaps(const Page *page, const GArray *gaps)
{
    enum { MOST_GAPS = 200 };
    fputs("<section id=gaps><h2>Failed, missing and new</h2>\n<article><ul>\n", page->stream);
    for (size_t i = 0; i < MIN(gaps->len, MOST_GAPS); i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        fputs("<li>", page->stream);
        page_link_chart(page, gap->track, NULL);
        fprintf(page->stream, ": <b%s>%s</b>, %s %s",
                gap->kind <= GAP_FAILED ? " class=regression" : "",
                gap->kind == GAP_FAILED ? status_names[gap->point->status] : gap_names[gap->kind],
                gap->kind == GAP_MISSING ? "last run on" : "on",
                timestamp_format_day(point_date(gap->point)).text);
        if (*gap->point->revision)
            write_revision(page, " at ", gap->point->revision);
        if (gap->has_own_series) {
            page_write(page, " <small>on ", gap->point->setup->host, "");
            page_write(page, " ", gap->point->setup->label, "</small>");
        }
        fputc('\n', page->stream);
    }
    if (gaps->len > MOST_GAPS)
        fprintf(page->stream, "<li>and %u more\n", gaps->len - MOST_GAPS);
    fputs("</ul></article></section>\n", page->stream);
}

void page_write_regressions(Page *page)
{
    const TrendSummary *summary = page->source->summary;
    if (summary->gaps->len > 0)
        write_gaps(page, summary->gaps);
    if (summary->unfixed->len > 0) {
        fputs("<section id=standing><h2>Regressions that still stand</h2>\n", page->stream);
        write_cards(page, summary->unfixed, MOST_UNFIXED);
    }
    static const char *const headings[FATE_COUNT] = {[FATE_FIXED] = "were fixed",
                                                     [FATE_OFFSET] = "were offset",
                                                     [FATE_ACCEPTED] = "were accepted",
                                                     [FATE_UNKNOWN] = "belong to an earlier setup"};
    for (Fate fate = FATE_COUNT; --fate > FATE_STANDS;) {
        g_autoptr(GPtrArray) commits = g_ptr_array_new();
        for (size_t i = 0; i < summary->fixed->len; i++)
            if (regression_at(summary->fixed->pdata[i], 0)->change->fate == fate)
                g_ptr_array_add(commits, summary->fixed->pdata[i]);
        if (commits->len == 0)
            continue;
        fprintf(page->stream, "<section id=%s><h2>Regressions that %s</h2>\n", fate_names[fate],
                headings[fate]);
        write_cards(page, commits, MOST_FIXED);
    }
}

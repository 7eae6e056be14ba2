#include "support.h"

#include "render/render.h"

#include <math.h>

static char *render_sample(Renderer *render, size_t width)
{
    static const Column columns[] = {{"name", COLUMN_TEXT, false},
                                     {"count", COLUMN_NUMBER, false},
                                     {"percent", COLUMN_PERCENT, true}};
    g_autoptr(Report) report = report_new();
    Table *tables[] = {report_add_data(report, "rows", columns, 3),
                       report_add_view(report, "", columns, 3)};
    for (size_t i = 0; i < 2; i++) {
        table_add_text(tables[i], "=a|<b>\033");
        table_add_number(tables[i], 1234567);
        table_add_real(tables[i], 1.126);
        table_add_text(tables[i], "none");
        table_end_row(tables[i]);
    }
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    render(stream, report, (RenderStyle){.width = width});
    fclose(stream);
    return text;
}

Test(render, csv)
{
    g_autofree char *text = render_sample(render_csv, 0);
    cr_assert_str_eq(text, "name,count,percent\n\"'=a|<b>\\x1b\",1234567,1.13\nnone,,\n");
}

Test(render, json)
{
    g_autofree char *text = render_sample(render_json, 0);
    cr_assert(strstr(text, "\"count\": 1234567, \"percent\": 1.13}"));
    cr_assert(strstr(text, "{\"name\": \"none\", \"count\": null, \"percent\": null}"));
}

Test(render, markdown)
{
    g_autofree char *text = render_sample(render_markdown, 0);
    cr_assert(strstr(text, "| =a\\|&lt;b&gt;\\\\x1b | 1,234,567 | +1.13% |\n"), "%s", text);
}

Test(render, text_drops_optional_columns_to_fit)
{
    g_autofree char *wide = render_sample(render_text, 0);
    g_autofree char *narrow = render_sample(render_text, 25);
    cr_assert_str_eq(wide,
                     "name            count  percent\n=a|<b>\\x1b  1,234,567   +1.13%\nnone\n");
    cr_assert_str_eq(narrow, "name            count\n=a|<b>\\x1b  1,234,567\nnone\n");
}

/* JUnit's XML, with a test case for each row of the table `verdicts`. */
#include "render/render.h"

#include "base/text.h"
#include "model/table/verdicts.h"

/* XML allows neither U+FFFE nor U+FFFF, not even as a reference. */
static void write_text(FILE *stream, const char *text)
{
    g_autoptr(GString) allowed = g_string_new(text);
    g_string_replace(allowed, "\xEF\xBF\xBE", "\\xef\\xbf\\xbe", 0);
    g_string_replace(allowed, "\xEF\xBF\xBF", "\\xef\\xbf\\xbf", 0);
    /* Jenkins and GitLab would attach the file that follows this. */
    g_string_replace(allowed, "[[ATTACHMENT|", "[ [ATTACHMENT|", 0);
    text_write_markup(stream, allowed->str);
}

static bool has_result(const Table *table, size_t row, const char *result)
{
    return strcmp(table_cell(table, row, VERDICTS_RESULT).text, result) == 0;
}

static size_t count_results(const Table *table, const char *result)
{
    size_t count = 0;
    for (size_t row = 0; row < table_row_count(table); row++)
        count += has_result(table, row, result);
    return count;
}

/* Some systems show only the attribute, and others only the content, so both have the message. */
static void write_case(FILE *stream, const Table *table, size_t row)
{
    const char *element = has_result(table, row, RESULT_REGRESSION) ? "failure"
                          : has_result(table, row, RESULT_ERROR)    ? "error"
                          : has_result(table, row, RESULT_SKIPPED)  ? "skipped"
                                                                    : "system-out";
    const char *message = table_cell(table, row, VERDICTS_MESSAGE).text;
    fputs("    <testcase classname=\"benchcli\" name=\"", stream);
    write_text(stream, table_cell(table, row, VERDICTS_BENCHMARK).text);
    fprintf(stream, "\" time=\"0\">\n      <%s", element);
    if (has_result(table, row, RESULT_REGRESSION) || has_result(table, row, RESULT_ERROR))
        fprintf(stream, " type=\"%s\"", table_cell(table, row, VERDICTS_RESULT).text);
    if (!has_result(table, row, RESULT_PASSED)) {
        fputs(" message=\"", stream);
        write_text(stream, message);
        fputc('"', stream);
    }
    fputc('>', stream);
    write_text(stream, message);
    if (table_cell(table, row, VERDICTS_LINE).number != NO_NUMBER) {
        fputs("\nat ", stream);
        write_text(stream, table_cell(table, row, VERDICTS_FILE).text);
        fprintf(stream, ":%" G_GINT64_FORMAT, table_cell(table, row, VERDICTS_LINE).number);
    }
    fprintf(stream, "</%s>\n    </testcase>\n", element);
}

void render_junit(FILE *stream, const Report *report, RenderStyle style G_GNUC_UNUSED)
{
    const Table *table = verdicts_find(report);
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"benchcli\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
            "skipped=\"%zu\" time=\"0\">\n",
            table_row_count(table), count_results(table, RESULT_REGRESSION),
            count_results(table, RESULT_ERROR), count_results(table, RESULT_SKIPPED));
    for (size_t row = 0; row < table_row_count(table); row++)
        write_case(stream, table, row);
    fputs("  </testsuite>\n</testsuites>\n", stream);
}

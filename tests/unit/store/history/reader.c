#include "support.h"

#include "base/timestamp.h"
#include "store/history/cell_date.h"
#include "store/history/reader.h"

#define HEADER "time_utc,benchmark,status,instruction,l2\n"
#define TIME "2026-12-15 03:00:00"

static void assert_reads_as_clean(const char *text)
{
    g_autoptr(Results) rows = rows_from(history_read, text);
    cr_assert_eq(rows->len, 1, "%s", text);
    const Result *row = row_at(rows, 0);
    cr_assert_str_eq(timestamp_format(row->time_utc).text, TIME, "%s", text);
    cr_assert_str_eq(row->benchmark, "=a", "%s", text);
    cr_assert_eq(row->status, STATUS_OK, "%s", text);
    cr_assert_eq(row->counts.instruction, 1234567, "%s", text);
    cr_assert_eq(row->counts.l2, 12000, "%s", text);
    cr_assert_eq(row->counts.data, NO_NUMBER, "%s", text);
}

Test(history_reader, layouts)
{
    const char *files[] = {
        HEADER TIME ",'=a,ok,1234567,12000",
        "\xEF\xBB\xBF" HEADER "\r\n,,,,\r\n" TIME ",'=a,ok,1234567,12000,,\r\n\r\n",
        "sep=;\rNightly \"counts\r\rTime UTC; Benchmark ;STATUS;Instruction;L2\r" TIME
        ";=a; OK ;1234567;12000\r",
        "l2\tnotes\tinstruction\tbenchmark\ttime_utc\n12000\t\"x\ny\"\t1234567\t=a\t" TIME "\n",
        HEADER "l2,instruction,status,benchmark,time_utc\n12000,1234567,ok,=a," TIME "\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_reads_as_clean(files[i]);
}

Test(history_reader, numbers)
{
    const char *pairs[] = {
        "\"1,234,567\",\"12,000\"", "1.234.567,12.000",           "1 234 567,12\u00a0000",
        "1'234'567,'12000",         "1234567.0,12000.000",        "\"1.234.567,00\",\"12000,0\"",
        "1.234567E+06,1.2000e4",    "\"12,34,567\",1.20000E+004", "\"1,234,567.00\",+12000",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *text = g_strconcat(HEADER TIME ",=a,ok,", pairs[i], "\n", NULL);
        assert_reads_as_clean(text);
    }
    g_autoptr(Results) rows = rows_from(history_read, "benchmark,l2,data\na,12.000,1234.000\n");
    cr_assert_eq(row_at(rows, 0)->counts.l2, 12);
}

Test(history_reader, dates)
{
    const char *dates[] = {
        "2026/12/15 03:00:00",
        "2026-12-15T03:00:00.000Z",
        "2026-12-15T05:00:00+02:00",
        "15 Dec 2026 3:00",
        "15-Dec-26 03:00",
        "\"Tuesday, December 15, 2026 3:00:00 AM\"",
        "15.12.2026 03:00",
        "12/15/2026 3:00 am",
        "15/12/26 03:00",
        "46371.125",
        "\"46371,124999999\"",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(dates); i++) {
        g_autofree char *text = g_strconcat(HEADER, dates[i], ",=a,ok,1234567,12000\n", NULL);
        assert_reads_as_clean(text);
    }
    cr_assert_eq(cell_date_parse(slice_of("2026-01-01 12:00 AM")).under[0] + 13 * 3600,
                 cell_date_parse(slice_of("2026-01-01 1:00 PM")).under[0]);
}

Test(history_reader, a_later_row_settles_day_and_month)
{
    g_autoptr(Results) rows =
        rows_from(history_read, HEADER "01/02/2026,a,ok,1,1\n01/13/2026,a,ok,1,1\n");
    cr_assert_str_eq(timestamp_format_day(row_at(rows, 0)->time_utc).text, "2026-01-02");
}

Test(history_reader, what_cannot_be_read_is_named_with_its_line)
{
    const char *cases[][2] = {
        {TIME ",a,ok,1.52E+09,1\n", "in:4: \"1.52E+09\" in column instruction has lost digits"},
        {TIME ",a,ok,12.5,1\n", "in:4: \"12.5\" in column instruction is not a count"},
        {TIME ",a,ok,-1,1\n", "is not a count"},
        {TIME ",a,ok,12.000,1\n",
         "in:4: \"12.000\" in column instruction may have thousands or decimals"},
        {TIME ",a,ok,#REF!,1\n", "in:4: \"#REF!\" in column instruction is a spreadsheet's error"},
        {TIME ",#NAME?,ok,1,1\n", "in column benchmark is a spreadsheet's error"},
        {TIME ",caf\xe9,ok,1,1\n", "in:4: \"caf\\xe9\" in column benchmark is not UTF-8"},
        {TIME ",a,fine,1,1\n", "in column status"},
        {"2026-02-30,a,ok,1,1\n", "in:4: \"2026-02-30\" in column time_utc is not a date"},
        {"01/02/2026,a,ok,1,1\n", "in:4: no date in the file shows whether the day or the month"},
        {"13/02/2026,a,ok,1,1\n02/13/2026,a,ok,1,1\n", "in:5: the day and the month"},
        {"Total,,,1,1\n", "in:4: this is a totals row"},
        {",,,1,1\n", "totals row"},
        {TIME ",a,ok,12", "in:4: the row stops after 4 of 5 cells; if it is a torn row"},
        {TIME ",\"a,ok,1,1\n" TIME ",a,ok,1,1\n", "in:4: a quote is not closed"},
        {TIME ",a,ok,1,234,5\n", "in:4: the row has 6 cells"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(HEADER TIME ",a,ok,1,1\r\n\r\n", cases[i][0], NULL);
        assert_refused(history_read, text, cases[i][1]);
    }
    assert_refused(history_read, "\xff\xfet", "in:1: the text is not UTF-8");
    assert_refused(history_read, "benchmark,l2\na,1\nTotal,1\n", "in:3: this is a totals row");
}

#include "render/xlsx.h"

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/metric.h"
#include "render/xlsx_check.h"

#include <errno.h>
#include <math.h>
#include <xlsxwriter.h>

enum { WIDEST_COLUMN = 50, ROWS_TO_FIT = 200, CHART_ROWS = 15, CHART_COLUMNS = 8 };
enum { LAST_COLUMN_TYPE = COLUMN_COUNTERS, DAYS_BEFORE_1970 = 25569 };

/* In columns, well below the 32,767 characters that a cell holds. */
enum { WIDEST_TEXT = 8000 };

/* Excel keeps 15 digits. */
#define LARGEST_EXACT INT64_C(999999999999999)

struct Workbook {
    const char *path;
    lxw_workbook *file;
    lxw_format *formats[LAST_COLUMN_TYPE + 1];
    lxw_format *text_heading, *number_heading;
    lxw_worksheet *sheet;
    lxw_row_t row; /* the next */
    lxw_row_t header_row;
    const char *headline; /* for the next sheet, or NULL */
    unsigned continuations;
    GHashTable *sheet_names; /* by the names of their tables */
    lxw_error failure;
};

static void check(Workbook *workbook, lxw_error outcome)
{
    /* The library streams rows to a temporary file, and ignores a write that fails. */
    if (outcome == LXW_NO_ERROR && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        outcome = LXW_ERROR_CREATING_TMPFILE;
    if (workbook->failure == LXW_NO_ERROR)
        workbook->failure = outcome;
}

static lxw_format *add_heading_format(lxw_workbook *file, uint8_t alignment, uint8_t indent)
{
    lxw_format *format = workbook_add_format(file);
    format_set_bold(format);
    format_set_bottom(format, LXW_BORDER_THIN);
    format_set_text_wrap(format);
    format_set_align(format, alignment);
    format_set_indent(format, indent);
    return format;
}

Workbook *xlsx_open(const char *path, bool is_large, GError **error)
{
    static const char *const patterns[LAST_COLUMN_TYPE + 1] = {
        [COLUMN_TIME] = "yyyy-mm-dd hh:mm:ss",    [COLUMN_NUMBER] = "#,##0",
        [COLUMN_CHANGE] = "+#,##0;-#,##0;0",      [COLUMN_SHARE] = "0.00%",
        [COLUMN_PERCENT] = "+0.00%;-0.00%;0.00%", [COLUMN_REAL] = "0.00",
    };
    lxw_workbook_options options = {.constant_memory = is_large, .tmpdir = (char *)g_get_tmp_dir()};
    lxw_workbook *file = workbook_new_opt(path, &options);
    if (!file) {
        error_set(error, "cannot start a workbook");
        return NULL;
    }
    Workbook *workbook = g_new0(Workbook, 1);
    workbook->path = path;
    workbook->file = file;
    errno = 0;
    workbook->sheet_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    workbook->text_heading = add_heading_format(file, LXW_ALIGN_LEFT, 1);
    format_set_indent(workbook->formats[COLUMN_TEXT] = workbook_add_format(file), 1);
    /* The indent keeps it clear of the filter's button. */
    workbook->number_heading = add_heading_format(file, LXW_ALIGN_RIGHT, 2);
    for (size_t type = 0; type < G_N_ELEMENTS(patterns); type++)
        if (patterns[type])
            format_set_num_format(workbook->formats[type] = workbook_add_format(file),
                                  patterns[type]);
    format_set_align(workbook->formats[COLUMN_PERCENT], LXW_ALIGN_RIGHT);
    return workbook;
}

bool xlsx_close(Workbook *workbook, const char *name, GError **error)
{
    check(workbook, workbook_close(workbook->file));
    if (!workbook->failure && g_file_test(workbook->path, G_FILE_TEST_IS_REGULAR) &&
        !xlsx_is_whole(workbook->path))
        check(workbook, LXW_ERROR_CREATING_TMPFILE);
    lxw_error failure = workbook->failure;
    g_hash_table_unref(workbook->sheet_names);
    g_free(workbook);
    if (failure == LXW_ERROR_WORKSHEET_INDEX_OUT_OF_RANGE)
        return error_set(error,
                         "%s would need over %d columns; pick fewer benchmarks with --filter", name,
                         LXW_COL_MAX);
    if (failure != LXW_NO_ERROR)
        return error_set(error, "cannot write %s; is there room beside it and in %s? %s", name,
                         g_get_tmp_dir(), lxw_strerror(failure));
    return true;
}

/* The library writes a broken file for text that is not UTF-8, or that XML does not allow. */
static char *cell_text(const char *text)
{
    g_autofree char *printable = text_printable(slice_of(text));
    g_autoptr(GString) allowed = g_string_new(printable);
    g_string_replace(allowed, "\xef\xbf\xbe", "\\xef\\xbf\\xbe", 0);
    g_string_replace(allowed, "\xef\xbf\xbf", "\\xef\\xbf\\xbf", 0);
    return text_shorten(allowed->str, WIDEST_TEXT);
}

static void write_text(Workbook *workbook, lxw_col_t column, const char *text, lxw_format *format)
{
    size_t plain = 0;
    while (g_ascii_isprint(text[plain]))
        plain++;
    g_autofree char *fitted = text[plain] || plain > WIDEST_TEXT ? cell_text(text) : NULL;
    if (*text)
        check(workbook, worksheet_write_string(workbook->sheet, workbook->row, column,
                                               fitted ? fitted : text, format));
}

static double excel_date(int64_t time)
{
    return (double)time / SECONDS_PER_DAY + DAYS_BEFORE_1970;
}

static void write_cell(Workbook *workbook, lxw_col_t column, ColumnType type, Cell cell)
{
    double number = (double)NAN;
    if (type == COLUMN_TEXT || type == COLUMN_COUNTERS)
        write_text(workbook, column, cell.text, workbook->formats[COLUMN_TEXT]);
    else if (type == COLUMN_SHARE || type == COLUMN_PERCENT || type == COLUMN_REAL)
        number = cell.real / (type == COLUMN_REAL ? 1 : 100);
    else if (cell.number == NO_NUMBER)
        return;
    else if (type == COLUMN_TIME)
        number = excel_date(cell.number);
    else if (llabs(cell.number) > LARGEST_EXACT)
        write_text(workbook, column, number_grouped(cell.number).text, NULL);
    else
        number = (double)cell.number;
    if (type == COLUMN_PERCENT && isinf(number))
        write_text(workbook, column, "from 0", workbook->formats[type]);
    else if (isfinite(number))
        check(workbook, worksheet_write_number(workbook->sheet, workbook->row, column, number,
                                               workbook->formats[type]));
}

static double column_width(const Table *table, size_t column)
{
    enum { FILTER_BUTTON = 5, ROOM_TO_GROW = 3 };
    g_autofree char *name = cell_text(table_column(table, column)->name);
    size_t width = text_width(name) + FILTER_BUTTON;
    size_t count = table_row_count(table);
    for (size_t row = 0; row < count; row += 1 + count / ROWS_TO_FIT) {
        g_autofree char *text =
            cell_display(table_column(table, column)->type, table_cell(table, row, column));
        width = MAX(width, text_width(text) + ROOM_TO_GROW);
    }
    return (double)MIN(width, WIDEST_COLUMN);
}

static bool start_sheet(Workbook *workbook, const char *name)
{
    workbook->sheet = workbook_add_worksheet(workbook->file, name);
    workbook->row = 0;
    check(workbook, workbook->sheet ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
    return workbook->sheet != NULL;
}

/* One merged cell, so that the sentence wraps and is all in view. */
static void write_headline(Workbook *workbook)
{
    enum { COLUMNS = 6, HEIGHT = 54, SIZE = 13 };
    lxw_format *format = workbook_add_format(workbook->file);
    g_autofree char *text = cell_text(g_steal_pointer(&workbook->headline));
    format_set_bold(format);
    format_set_font_size(format, SIZE);
    format_set_text_wrap(format);
    format_set_align(format, LXW_ALIGN_VERTICAL_CENTER);
    worksheet_set_row(workbook->sheet, 0, HEIGHT, NULL);
    check(workbook, worksheet_merge_range(workbook->sheet, 0, 0, 0, COLUMNS - 1, text, format));
    workbook->row = 1;
}

static void start_table(Workbook *workbook, const char *name, const Table *table)
{
    if (table->columns->len > LXW_COL_MAX)
        check(workbook, LXW_ERROR_WORKSHEET_INDEX_OUT_OF_RANGE);
    if (workbook->failure || !start_sheet(workbook, name))
        return;
    if (workbook->headline)
        write_headline(workbook);
    workbook->header_row = workbook->row;
    for (lxw_col_t i = 0; i < (lxw_col_t)table->columns->len; i++) {
        worksheet_set_column(workbook->sheet, i, i, column_width(table, i), NULL);
        write_text(workbook, i, table_column(table, i)->name,
                   column_is_text(table_column(table, i)) ? workbook->text_heading
                                                          : workbook->number_heading);
    }
    worksheet_freeze_panes(workbook->sheet, ++workbook->row, workbook->header_row == 0);
}

static void fit_filter(Workbook *workbook, const Table *table)
{
    if (!workbook->failure)
        worksheet_autofilter(workbook->sheet, workbook->header_row, 0, workbook->row - 1,
                             (lxw_col_t)(table->columns->len - 1));
}

static void continue_if_full(Workbook *workbook, const Table *table)
{
    if (workbook->row == LXW_ROW_MAX) {
        g_autofree char *name =
            g_strdup_printf("%.24s %u", table->name, ++workbook->continuations + 1);
        fit_filter(workbook, table);
        start_table(workbook, name, table);
    }
}

void xlsx_add_rows(Workbook *workbook, const Table *table)
{
    for (size_t row = 0; row < table_row_count(table) && !workbook->failure; row++) {
        continue_if_full(workbook, table);
        for (lxw_col_t i = 0; i < table->columns->len && !workbook->failure; i++)
            write_cell(workbook, i, table_column(table, i)->type, table_cell(table, row, i));
        workbook->row++;
    }
    fit_filter(workbook, table);
}

static gboolean is_same_sheet(void *table G_GNUC_UNUSED, void *name, void *other)
{
    return g_ascii_strcasecmp(name, other) == 0;
}

/*
 * A sheet's name is short, plain, and unique in any letter case. A counter's may be none of these.
 */
static const char *sheet_name(Workbook *workbook, const Table *table)
{
    const char *known = g_hash_table_lookup(workbook->sheet_names, table->name);
    if (known)
        return known;
    char *name = g_strcanon(g_strndup(table->name, LXW_SHEETNAME_MAX),
                            G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-", '_');
    if (g_hash_table_find(workbook->sheet_names, is_same_sheet, name))
        text_replace(&name,
                     g_strdup_printf("%.24s %u", name, g_hash_table_size(workbook->sheet_names)));
    g_hash_table_insert(workbook->sheet_names, g_strdup(table->name), name);
    return name;
}

void xlsx_add_table(Workbook *workbook, const Table *table)
{
    const char *name = sheet_name(workbook, table);
    workbook->continuations = 0;
    start_table(workbook, name, table);
    xlsx_add_rows(workbook, table);
}

void xlsx_add_table_under(Workbook *workbook, const char *headline, const Table *table)
{
    workbook->headline = headline;
    xlsx_add_table(workbook, table);
}

void xlsx_add_sparse_table(Workbook *workbook, const SparseTable *table)
{
    const Table *head = table->sample;
    start_table(workbook, sheet_name(workbook, head), head);
    workbook->continuations = 0;
    for (size_t i = 0; i < table->cells->len && !workbook->failure; i++) {
        const SparseCell *cell = &g_array_index(table->cells, SparseCell, i);
        workbook->row += i > 0 && cell->column == 0;
        continue_if_full(workbook, head);
        write_cell(workbook, (lxw_col_t)cell->column, table_column(head, cell->column)->type,
                   cell->value);
    }
    workbook->row++;
    fit_filter(workbook, head);
}

/* The library would leave the quotes off a sheet's name such as l2, which reads as a cell. */
static char *reference(const char *sheet, lxw_row_t first, lxw_row_t last, lxw_col_t column)
{
    char cells[LXW_MAX_CELL_RANGE_LENGTH];
    lxw_rowcol_to_range_abs(cells, first, column, last, column);
    return g_strdup_printf("='%s'!%s", sheet, cells);
}

/* A spreadsheet would round the ends of the axis out by years. */
static void fit_dates(lxw_chart_axis *axis, const GArray *cells)
{
    guint last = cells->len - 1;
    while (g_array_index(cells, SparseCell, last).column != 0)
        last--;
    double start = floor(excel_date(g_array_index(cells, SparseCell, 0).value.number));
    chart_axis_set_min(axis, start);
    chart_axis_set_max(
        axis,
        fmax(ceil(excel_date(g_array_index(cells, SparseCell, last).value.number)), start + 1));
}

static lxw_chart *make_chart(Workbook *workbook, const SparseTable *values, lxw_col_t column)
{
    const Table *table = values->sample;
    const char *sheet = sheet_name(workbook, table);
    lxw_row_t last = (lxw_row_t)MIN(values->row_count, LXW_ROW_MAX - 1);
    lxw_chart *chart =
        workbook_add_chart(workbook->file, last > 1 ? LXW_CHART_SCATTER_STRAIGHT
                                                    : LXW_CHART_SCATTER_STRAIGHT_WITH_MARKERS);
    g_autofree char *times = reference(sheet, 1, last, 0);
    g_autofree char *counts = reference(sheet, 1, last, column);
    g_autofree char *heading = reference(sheet, 0, 0, column);
    lxw_chart_series *series = chart_add_series(chart, times, counts);
    chart_series_set_name(series, heading);
    chart_series_set_line(series, &(lxw_chart_line){.color = 0x0A5CC2, .width = 1.5F});
    /* The count comes first, as a title that starts with '=' would be taken for a formula. */
    g_autofree char *name = cell_text(table_column(table, column)->name);
    g_autofree char *title = g_strdup_printf("%s: %s", metric_title(sheet), name);
    chart_title_set_name(chart, title);
    chart_title_set_name_font(chart, &(lxw_chart_font){.size = 11});
    fit_dates(chart->x_axis, values->cells);
    chart_axis_set_num_format(chart->x_axis, "yyyy-mm-dd");
    chart_axis_set_num_font(chart->x_axis, &(lxw_chart_font){.rotation = -30});
    chart_axis_set_num_format(chart->y_axis, "#,##0");
    /* From 0, so that a change looks as large as it is, and alike in every chart. */
    if (table_cell(table, 0, column).number > 0)
        chart_axis_set_min(chart->y_axis, 0);
    chart_axis_major_gridlines_set_line(chart->y_axis, &(lxw_chart_line){.color = 0xD8DEE4});
    chart_legend_set_position(chart, LXW_CHART_LEGEND_NONE);
    return chart;
}

void xlsx_add_charts(Workbook *workbook, const GPtrArray *tables, const GPtrArray *names)
{
    if (workbook->failure || !start_sheet(workbook, "charts"))
        return;
    for (size_t across = 0; across < tables->len; across++) {
        const SparseTable *values = tables->pdata[across];
        const Table *table = values->sample;
        for (lxw_col_t column = 1; column + 1U < MIN(table->columns->len, LXW_COL_MAX); column++) {
            unsigned down = 0;
            bool is_always_zero = table_cell(table, 0, column).number == 0;
            if (!is_always_zero &&
                g_ptr_array_find_with_equal_func(
                    (GPtrArray *)names, table_column(table, column)->name, g_str_equal, &down))
                check(workbook, worksheet_insert_chart(workbook->sheet, down * CHART_ROWS,
                                                       (lxw_col_t)(across * CHART_COLUMNS),
                                                       make_chart(workbook, values, column)));
        }
    }
}

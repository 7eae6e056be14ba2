#include "store/history/row.h"

#include "base/csv_field.h"
#include "base/regex.h"
#include "base/secrets.h"
#include "base/string_pool.h"
#include "base/text.h"
#include "model/rows/counters.h"
#include "model/rows/extra_cells.h"
#include "store/history/embedded_cells.h"

/* A name and a command for each benchmark of the largest suite. */
enum { MOST_MASKED_TEXTS = 20000 };

void row_decoder_init(RowDecoder *decoder, const HistoryLayout *layout)
{
    *decoder =
        (RowDecoder){.layout = layout,
                     .blank = result_blank(),
                     .has_status = history_layout_has(layout, "status"),
                     .has_phase = history_layout_has(layout, "phase"),
                     .has_time = history_layout_has(layout, "time_utc"),
                     .last_time_text = g_string_new(""),
                     .extra_cells = g_string_new(""),
                     .command = g_string_new(""),
                     .masked = g_hash_table_new_full(string_hash, g_str_equal, g_free, g_free)};
}

void row_decoder_clear(RowDecoder *decoder)
{
    g_string_free(decoder->last_time_text, TRUE);
    g_string_free(decoder->extra_cells, TRUE);
    g_string_free(decoder->command, TRUE);
    g_free(decoder->copy);
    g_hash_table_unref(decoder->masked);
}

static bool is_spreadsheet_error(Slice cell)
{
    static FixedRegex error = {.pattern = "^(?:#(?:[A-Z/0]+[!?]|N/A|NV|#+)|Err:\\d+)$"};
    return (cell.start[0] == '#' || cell.start[0] == 'E') && regex_matches(&error, cell, NULL);
}

static bool reject(Slice cell, const ResultField *field, const char *problem, GError **error)
{
    g_autofree char *excerpt = text_excerpt(cell);
    if (!text_is_utf8(cell))
        problem = "is not UTF-8; save the file as \"CSV UTF-8\"";
    else if (is_spreadsheet_error(cell))
        problem = "is a spreadsheet's error; restore the value, or use the original file";
    return error_set(error, "\"%s\" in column %s %s", excerpt, field->name, problem);
}

/* Settles a number such as 12.000 by the row's other numbers, or else by the file's country. */
static CellNumber settle(RowDecoder *decoder, const Slice *cells, size_t count, Slice cell,
                         int64_t *value)
{
    for (size_t i = 0; i < count; i++)
        if (decoder->layout->fields[i] && decoder->layout->fields[i]->type == FIELD_NUMBER)
            cell_number_parse(cells[i], &decoder->habits, value);
    NumberHabits habits = decoder->habits;
    if (!habits.group_mark && !habits.decimal_mark)
        habits.group_mark = decoder->layout->separator == ';' ? '.' : ',';
    return cell_number_parse(cell, &habits, value);
}

static bool read_odd_number(RowDecoder *decoder, const Slice *cells, size_t count, size_t column,
                            int64_t *value, GError **error)
{
    static FixedRegex nothing = {.pattern = "(?i)^(?:n/?a|nan|null|none)$"};
    static const char *const problems[] = {
        [CELL_NUMBER_AMBIGUOUS] = "may have thousands or decimals; save the numbers with neither",
        [CELL_NUMBER_ROUNDED] = "has lost digits; use the original file",
        [CELL_NUMBER_BAD] = "is not a count; restore it, or use the original file",
    };
    Slice cell = cells[column];
    if (slice_take_prefix(&cell, "'") && number_parse(cell, value) && *value >= 0)
        return true;
    CellNumber outcome = cell_number_parse(cell, &decoder->habits, value);
    if (outcome == CELL_NUMBER_AMBIGUOUS)
        outcome = settle(decoder, cells, count, cell, value);
    if (outcome == CELL_NUMBER_OK)
        return true;
    *value = NO_NUMBER;
    if (!regex_matches(&nothing, cell, NULL))
        return reject(cell, decoder->layout->fields[column], problems[outcome], error);
    return true;
}

static bool read_time(RowDecoder *decoder, Slice cell, CellDate *date)
{
    if (!slice_equals(cell, decoder->last_time_text->str)) {
        g_string_assign(decoder->last_time_text, cell.start);
        decoder->last_time = cell_date_parse(cell);
    }
    *date = decoder->last_time;
    return date->under[DAY_FIRST] != NO_NUMBER || date->under[MONTH_FIRST] != NO_NUMBER;
}

static bool read_cell(RowDecoder *decoder, const CsvRow *source, size_t column, Result *row,
                      CellDate *date, GError **error)
{
    const ResultField *field = decoder->layout->fields[column];
    Slice text = source->cells[column];
    Cell cell;
    switch (field->type) {
    case FIELD_NUMBER:
        if ((!number_parse(text, &cell.number) || cell.number < 0) &&
            !read_odd_number(decoder, source->cells, source->cell_count, column, &cell.number,
                             error))
            return false;
        break;
    case FIELD_TIME: {
        if (!read_time(decoder, text, date))
            return reject(text, field, "is not a date; write it as 2026-12-05 03:00:00", error);
        return true;
    }
    case FIELD_STATUS: {
        if ((row->status = status_find(text.start)) == STATUS_COUNT)
            return reject(text, field, "is not ok, failed, signal, timeout or incomplete", error);
        return true;
    }
    default:
        cell.text = csv_field_unguard(text.start);
        if (!(source->is_known_plain || text_is_utf8(text)) ||
            (is_spreadsheet_error(text) && field->offset != offsetof(Result, subject)) ||
            (field->type == FIELD_COUNTERS && !counters_unpack(cell.text, NULL)))
            return reject(text, field, "is not a list of NAME=NUMBER", error);
    }
    result_set(row, field, cell);
    return true;
}

/* Most cells are such. */
static bool take_plain_count(const ResultField *field, int64_t count, Result *row)
{
    if (field->type != FIELD_NUMBER || count == NO_NUMBER)
        return false;
    memcpy((char *)row + field->offset, &count, sizeof count);
    return true;
}

static bool has_numbers(const Result *row)
{
    return counts_any_measured(&row->counts) || *row->counters;
}

static bool check_whole(const RowDecoder *decoder, Result *row, const CellDate *date,
                        GError **error)
{

    bool lacks_status = row->status == STATUS_COUNT;
    bool lacks_time = date->under[DAY_FIRST] == NO_NUMBER && date->under[MONTH_FIRST] == NO_NUMBER;
    if (!*row->benchmark || (decoder->has_status && lacks_status) ||
        (decoder->has_time && lacks_time))
        return error_set(error, "the row lacks a benchmark, a status or a time; if it is a totals "
                                "row or a note, remove it");
    if (!decoder->has_phase && row->counts.calls != NO_NUMBER)
        return error_set(
            error, "the row is for a phase, but the column phase is gone; use the original file");
    if (lacks_status)
        row->status = has_numbers(row) ? STATUS_OK : STATUS_FAILED;
    return true;
}

static bool starts_as_total(const Slice *cells, size_t count)
{
    static FixedRegex total = {.pattern = "(?i)^(?:(?:grand |sub)?totals?|sum|average|mean)\\W*$"};
    size_t first = 0;
    while (first + 1 < count && cells[first].length == 0)
        first++;
    return regex_matches(&total, cells[first], NULL);
}

/* Rows from 1.0 may hold secrets. Masked, their names match those of new rows. */
static const char *mask_secrets(RowDecoder *decoder, const char *text)
{
    char *masked = g_hash_table_lookup(decoder->masked, text);
    if (!masked) {
        masked = secrets_mask(text);
        g_hash_table_insert(decoder->masked, g_strdup(text), masked);
    }
    return masked;
}

bool row_decode(RowDecoder *decoder, const CsvRow *source, Result *row, CellDate *date,
                GError **error)
{
    const Slice *cells = source->cells;
    size_t count = source->cell_count;
    g_autoptr(GError) failure = NULL;
    *row = decoder->blank;
    *date = (CellDate){{NO_NUMBER, NO_NUMBER}, false};
    row->status = STATUS_COUNT;
    g_string_truncate(decoder->extra_cells, 0);
    for (size_t i = 0; i < count && !failure; i++) {
        if (!decoder->layout->fields[i])
            extra_cells_append(decoder->extra_cells, history_layout_extra_name(decoder->layout, i),
                               csv_field_unguard(cells[i].start));
        else if (cells[i].length > 0 &&
                 !take_plain_count(decoder->layout->fields[i], source->counts[i], row))
            read_cell(decoder, source, i, row, date, &failure);
    }
    row->extra_cells = decoder->extra_cells->str;
    embedded_cells_split(row, decoder->command);
    row->time_lacks_seconds = date->lacks_seconds;
    /* Older rows may hold direction marks, which a copy spells out as new rows do. */
    if (!source->is_known_plain) {
        g_free(decoder->copy);
        *row = *(decoder->copy = result_copy(row));
    }
    if (g_hash_table_size(decoder->masked) > MOST_MASKED_TEXTS)
        g_hash_table_remove_all(decoder->masked);
    row->benchmark = mask_secrets(decoder, row->benchmark);
    row->command = mask_secrets(decoder, row->command);
    /* A totals row has no status and no time, so it can only be known by its name. */
    if ((failure || (!decoder->has_status && !decoder->has_time)) && starts_as_total(cells, count))
        return error_set(error, "this is a totals row, and no run; remove it");
    if (!failure)
        return check_whole(decoder, row, date, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static void append_extra_cell(Slice value, GString *text)
{
    static FixedRegex negative_number = {.pattern = "^-\\d[\\d.]*%?\\z"};
    g_autofree char *cell = slice_copy(value);
    if (regex_matches(&negative_number, value, NULL))
        g_string_append(text, cell);
    else
        csv_field_append(text, cell);
}

void row_encode(const HistoryLayout *layout, const Result *result, GString *text)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const ResultField *field = layout->fields[i];
        if (field)
            cell_append_csv(text, result_field_column_type(field), result_get(result, field));
        else
            append_extra_cell(
                extra_cells_find(result->extra_cells, history_layout_extra_name(layout, i)), text);
        history_layout_end_field(layout, i, text);
    }
}

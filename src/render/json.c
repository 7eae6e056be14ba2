#include "render/render.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "model/rows/counters.h"

#include <jansson.h>
#include <math.h>

/* Jansson drops a string that is not UTF-8 without a word, so all text is made printable first. */
static json_t *text_value(const char *text)
{
    g_autofree char *printable = text_printable(slice_of(text));
    return json_string(printable);
}

static void set_member(json_t *object, const char *name, json_t *value)
{
    g_autofree char *key = text_printable(slice_of(name));
    json_object_set_new(object, key, value);
}

static json_t *counters_value(const char *packed)
{
    json_t *object = json_object();
    Slice rest = slice_of(packed);
    int64_t value = 0;
    for (char *name = NULL; counters_take(&rest, &name, &value); g_free(name))
        set_member(object, name, json_integer(value));
    return object;
}

static json_t *cell_value(ColumnType type, Cell cell)
{
    switch (type) {
    case COLUMN_TEXT:
        return text_value(cell.text);
    case COLUMN_COUNTERS:
        return counters_value(cell.text);
    case COLUMN_TIME:
        return cell.number == NO_NUMBER ? json_null()
                                        : json_string(timestamp_format(cell.number).text);
    case COLUMN_NUMBER:
    case COLUMN_CHANGE:
        return cell.number == NO_NUMBER ? json_null() : json_integer(cell.number);
    default:
        /* Adding 0 turns -0 into 0. */
        return isfinite(cell.real) ? json_real(round(cell.real * 100) / 100 + 0.0) : json_null();
    }
}

/* One row at a time, so that a large table is never in memory twice. */
static void write_table(FILE *stream, const Table *table)
{
    fprintf(stream, "  \"%s\": [", table->name);
    for (size_t row = 0; row < table_row_count(table); row++) {
        json_auto_t *object = json_object();
        for (size_t i = 0; i < table->columns->len; i++) {
            const Column *column = table_column(table, i);
            set_member(object, column->name, cell_value(column->type, table_cell(table, row, i)));
        }
        fputs(row > 0 ? ",\n    " : "\n    ", stream);
        json_dumpf(object, stream, JSON_REAL_PRECISION(15));
    }
    fputs(table_row_count(table) > 0 ? "\n  ]" : "]", stream);
}

void render_json(FILE *stream, const Report *report, RenderStyle style G_GNUC_UNUSED)
{
    for (size_t i = 0; i < report->data->len; i++) {
        fputs(i > 0 ? ",\n" : "{\n", stream);
        write_table(stream, report->data->pdata[i]);
    }
    fputs("\n}\n", stream);
}

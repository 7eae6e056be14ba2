#include "store/history/embedded_cells.h"

#include "model/rows/counters.h"

#include <inttypes.h>

#define LEAD " #benchcli "

static bool is_embeddable(const ResultField *field)
{
    return field && field->offset > offsetof(Result, command);
}

/* Nothing in a cell may look like the start of the next, or like the command's own quotes. */
static void append_text(GString *text, const char *name, const char *value)
{
    g_string_append_printf(text, LEAD "%s:", name);
    for (; *value; value++)
        g_string_append_printf(text, strchr("#'%", *value) ? "%%%02X" : "%c", *value);
}

char *embedded_cells_join(const HistoryLayout *layout, const Result *row)
{
    GString *text = g_string_new(row->command);
    for (const ResultField *field = result_fields; field < result_fields + RESULT_FIELD_COUNT;
         field++) {
        if (!is_embeddable(field) || !*row->command || history_layout_has_field(layout, field))
            continue;
        Cell cell = result_get(row, field);
        if (field->type == FIELD_NUMBER && cell.number != NO_NUMBER)
            g_string_append_printf(text, LEAD "%s:%" PRId64, field->name, cell.number);
        else if (field->type != FIELD_NUMBER && *cell.text)
            append_text(text, field->name, cell.text);
    }
    return g_string_free(text, FALSE);
}

static bool take_cell(Result *row, char *text)
{
    g_autofree char *plain = strchr(text, '%') ? g_uri_unescape_string(text, NULL) : NULL;
    if (plain && g_utf8_validate(plain, -1, NULL))
        memcpy(text, plain, strlen(plain) + 1);
    Slice value = slice_of(text);
    const ResultField *field = result_field_find(slice_take_until(&value, ':'));
    Cell cell = {.text = value.start};
    if (!is_embeddable(field) ||
        (field->type == FIELD_NUMBER && !number_parse(value, &cell.number)) ||
        (field->type == FIELD_COUNTERS && !counters_unpack(cell.text, NULL)))
        return false;
    result_set(row, field, cell);
    return true;
}

void embedded_cells_split(Result *row, GString *room)
{
    if (!strstr(row->command, LEAD))
        return;
    row->command = g_string_assign(room, row->command)->str;
    /* A word of the command itself that held such text would be in quotes. */
    for (char *lead; (lead = g_strrstr(room->str, LEAD)) && !strchr(lead, '\'') &&
                     take_cell(row, lead + strlen(LEAD));)
        *lead = '\0';
}

#include "store/history/embedded_cells.h"

#include "model/rows/counters.h"

bool embedded_cells_may_hold(const ResultField *field)
{
    return field && field->offset > offsetof(Result, command);
}

static bool take_cell(Result *row, char *text)
{
    g_autofree char *plain = strchr(text, '%') ? g_uri_unescape_string(text, NULL) : NULL;
    if (plain && g_utf8_validate(plain, -1, NULL))
        memcpy(text, plain, strlen(plain) + 1);
    Slice value = slice_of(text);
    const ResultField *field = result_field_find(slice_take_until(&value, ':'));
    Cell cell = {.text = value.start};
    if (!embedded_cells_may_hold(field) ||
        (field->type == FIELD_NUMBER && !number_parse(value, &cell.number)) ||
        (field->type == FIELD_COUNTERS && !counters_unpack(cell.text, NULL)))
        return false;
    result_set(row, field, cell);
    return true;
}

void embedded_cells_split(Result *row, GString *room)
{
    if (!strstr(row->command, EMBEDDED_CELL_LEAD))
        return;
    row->command = g_string_assign(room, row->command)->str;
    /* A word of the command itself that held such text would be in quotes. */
    for (char *lead; (lead = g_strrstr(room->str, EMBEDDED_CELL_LEAD)) && !strchr(lead, '\'') &&
                     take_cell(row, lead + strlen(EMBEDDED_CELL_LEAD));)
        *lead = '\0';
}

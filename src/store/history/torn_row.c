#include "store/history/torn_row.h"

#include <csv.h>

enum { BLOCK_SIZE = 1 << 20 };

typedef struct {
    size_t fields;
    bool row_ended;
} RowScan;

static void count_field(void *text G_GNUC_UNUSED, size_t length G_GNUC_UNUSED, void *data)
{
    ((RowScan *)data)->fields++;
}

static void end_row(int terminator, void *data)
{
    if (terminator != -1)
        *(RowScan *)data = (RowScan){.row_ended = true};
}

off_t torn_row_find(Descriptor file, off_t size, const HistoryLayout *layout)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)layout->separator);
    RowScan scan = {0};
    off_t row_start = (off_t)layout->body_offset;
    for (off_t offset = row_start; offset < size; offset += BLOCK_SIZE) {
        g_autoptr(GString) bytes = descriptor_read_at(file, offset, BLOCK_SIZE);
        for (size_t done = 0; done < bytes->len;) {
            size_t length = strcspn(bytes->str + done, "\r\n");
            length = MIN(length + 1, bytes->len - done);
            bool between_rows = row_start == offset + (off_t)done && length == 1;
            scan.row_ended = false;
            csv_parse(&parser, bytes->str + done, length, count_field, end_row, &scan);
            done += length;
            if (scan.row_ended || between_rows)
                row_start = offset + (off_t)done;
        }
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool whole = csv_fini(&parser, count_field, end_row, &scan) == 0 &&
                 (scan.fields >= layout->column_count || row_start == size);
    csv_free(&parser);
    return whole ? -1 : row_start;
}

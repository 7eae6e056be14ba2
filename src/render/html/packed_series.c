#include "render/html/packed_series.h"

enum { BASE = 48, LAST_BASE = 11 };

typedef enum { TOKEN_RISE, TOKEN_FALL, TOKEN_REPEAT, TOKEN_SKIP } TokenKind;

/* All of ASCII that needs no escape in JSON or in a script element. */
const char packed_series_alphabet[] =
    " !#$%&'()*+,-./0123456789:;=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz{|}~";

static void add_digits(GString *text, uint64_t number)
{
    if (number == 0)
        return;
    add_digits(text, number / BASE);
    g_string_append_c(text, packed_series_alphabet[number % BASE]);
}

static void add_token(PackedSeries *series, TokenKind kind, uint64_t number)
{
    add_digits(series->text, number / LAST_BASE);
    g_string_append_c(series->text,
                      packed_series_alphabet[BASE + kind * LAST_BASE + number % LAST_BASE]);
}

static void end_repeats(PackedSeries *series)
{
    if (series->repeats > 0)
        add_token(series, TOKEN_REPEAT, series->repeats);
    series->repeats = 0;
}

PackedSeries packed_series_start(void)
{
    return (PackedSeries){.text = g_string_new("")};
}

void packed_series_add(PackedSeries *series, size_t batch, int64_t value)
{
    if (batch > series->next_batch || value != series->last)
        end_repeats(series);
    if (batch > series->next_batch)
        add_token(series, TOKEN_SKIP, batch - series->next_batch);
    if (value == series->last)
        series->repeats++;
    else if (value > series->last)
        add_token(series, TOKEN_RISE, (uint64_t)value - (uint64_t)series->last);
    else
        add_token(series, TOKEN_FALL, (uint64_t)series->last - (uint64_t)value);
    series->last = value;
    series->next_batch = batch + 1;
}

char *packed_series_finish(PackedSeries *series)
{
    end_repeats(series);
    return g_string_free(series->text, FALSE);
}

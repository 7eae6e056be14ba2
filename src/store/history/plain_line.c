#include "store/history/plain_line.h"

#include "base/number.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* Most cells are short, so memchr would spend its time on the call. The byte must be there. */
static char *find_byte(char *next, char wanted)
{
    for (;; next += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        word = GUINT64_FROM_LE(word) ^ (EACH_BYTE * (unsigned char)wanted);
        uint64_t zeros = (word - EACH_BYTE) & ~word & (EACH_BYTE << 7);
        if (zeros)
            return next + __builtin_ctzll(zeros) / 8;
    }
}

/* Returns their end. Up to 18 cannot overflow. */
static char *read_digits(char *start, int64_t *count)
{
    char *next = start;
    uint64_t value = 0;
    for (unsigned digit; (digit = (unsigned char)*next - (unsigned)'0') <= 9; next++)
        value = value * 10 + digit;
    *count = next > start && next - start <= 18 ? (int64_t)value : NO_NUMBER;
    return next;
}

size_t plain_line_split(char *line, size_t length, char separator, Slice *cells, int64_t *counts,
                        size_t most)
{
    char *end = line + length;
    if (memchr(line, '\r', length) || memchr(line, '\n', length))
        return 0;
    *end = separator;
    char *quote = memchr(line, '"', length);
    size_t count = 0;
    for (char *next = line; next <= end;) {
        if (count == most)
            return 0;
        char *after_digits = read_digits(next, &counts[count]);
        if (*after_digits == separator) {
            cells[count++] = slice_between(next, after_digits);
            *after_digits = '\0';
            next = after_digits + 1;
            continue;
        }
        counts[count] = NO_NUMBER;
        bool is_quoted = *next == '"';
        char *start = next + is_quoted;
        char *stop =
            is_quoted ? memchr(start, '"', (size_t)(end - start)) : find_byte(start, separator);
        if (is_quoted ? !stop || stop[1] != separator : quote && quote < stop)
            return 0;
        next = stop + is_quoted + 1;
        if (is_quoted)
            quote = memchr(next - 1, '"', (size_t)(end + 1 - next));
        Slice cell = slice_between(start, stop);
        if ((unsigned char)*start <= ' ' || (start < stop && (unsigned char)stop[-1] <= ' '))
            cell = slice_trim(cell);
        line[cell.start + cell.length - line] = '\0';
        cells[count++] = cell;
    }
    return count;
}

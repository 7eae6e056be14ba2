#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool parse_digits(Slice text, bool grouped, int64_t *value)
{
    bool negative = slice_take_prefix(&text, "-");
    if (!negative)
        slice_take_prefix(&text, "+");
    if (text.length == 0 || !g_ascii_isdigit(text.start[0]))
        return false;
    int64_t sum = 0;
    for (size_t i = 0; i < text.length; i++) {
        int digit = text.start[i] - '0';
        if (digit < 0 || digit > 9) {
            if (grouped && text.start[i] == ',')
                continue;
            return false;
        }
        if (G_UNLIKELY(sum >= INT64_MAX / 10) && sum > (INT64_MAX - digit) / 10)
            return false;
        sum = sum * 10 + digit;
    }
    *value = negative ? -sum : sum;
    return true;
}

bool number_parse(Slice text, int64_t *value)
{
    return parse_digits(text, false, value);
}

bool number_parse_grouped(Slice text, int64_t *value)
{
    return parse_digits(text, true, value);
}

/* printf is slow for the millions of cells of a long history. */
NumberText number_plain(int64_t value)
{
    NumberText number = {"-"};
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    char *end = number.text + (value < 0) + 1;
    for (uint64_t rest = size; rest >= 10; rest /= 10)
        end++;
    do
        *--end = (char)('0' + size % 10);
    while ((size /= 10) > 0);
    return number;
}

NumberText number_grouped(int64_t value)
{
    NumberText digits = number_plain(value);
    const char *plain = digits.text;
    int length = (int)strlen(plain);
    NumberText grouped = {""};
    char *next = grouped.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && plain[i - 1] != '-' && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = plain[i];
    }
    return grouped;
}

double number_share(int64_t part, int64_t whole)
{
    if (part == NO_NUMBER || whole == NO_NUMBER || whole == 0)
        return (double)NAN;
    return 100.0 * (double)part / (double)whole;
}

double number_percent_change(int64_t before, int64_t after)
{
    if (before == after)
        return 0;
    return number_share(number_difference(before, after), before < 0 ? -before : before);
}

int64_t number_difference(int64_t before, int64_t after)
{
    int64_t difference = 0;
    if (__builtin_sub_overflow(after, before, &difference) || difference == NO_NUMBER)
        return after > before ? INT64_MAX : -INT64_MAX;
    return difference;
}

int number_compare(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int64_t number_median(int64_t *values, size_t count)
{
    if (count == 0)
        return NO_NUMBER;
    qsort(values, count, sizeof *values, number_compare);
    int64_t low = values[(count - 1) / 2];
    return low + number_difference(low, values[count / 2]) / 2;
}

const char *number_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

int64_t number_take_word(Slice *words)
{
    int64_t value = 0;
    return number_parse(slice_take_until(words, ' '), &value) ? value : 0;
}

int64_t number_scale(int64_t number, double share)
{
    return share >= 1 ? number : share > 0 ? llroundl((long double)number * (long double)share) : 0;
}

int64_t number_add_saturating(int64_t first, int64_t second)
{
    int64_t sum = 0;
    if (__builtin_add_overflow(first, second, &sum))
        return second > 0 ? INT64_MAX : -INT64_MAX;
    return sum < -INT64_MAX ? -INT64_MAX : sum;
}

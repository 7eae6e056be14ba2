#include "store/history/cell_number.h"

#include "base/regex.h"

static bool read_digits(Slice text, int64_t *value)
{
    for (size_t i = 0; i < text.length; i++)
        if (g_ascii_isdigit(text.start[i]) &&
            (__builtin_mul_overflow(*value, 10, value) ||
             __builtin_add_overflow(*value, text.start[i] - '0', value)))
            return false;
    return true;
}

/* Good only if the mantissa spells out every digit down to the units. */
static CellNumber read_exponent(const RegexMatch *parts, int64_t *value)
{
    int64_t exponent = 0;
    Slice fraction = parts->groups[2].start ? parts->groups[2] : slice_of("");
    if (!number_parse(parts->groups[3], &exponent) || !read_digits(parts->groups[1], value))
        return CELL_NUMBER_BAD;
    if ((size_t)exponent > fraction.length)
        return CELL_NUMBER_ROUNDED;
    Slice below_units = slice_skip(fraction, (size_t)exponent);
    return read_digits((Slice){fraction.start, (size_t)exponent}, value) &&
                   slice_count(below_units, '0') == below_units.length
               ? CELL_NUMBER_OK
               : CELL_NUMBER_BAD;
}

CellNumber cell_number_parse(Slice text, NumberHabits *habits, int64_t *value)
{
    static FixedRegex exponent = {.pattern = "^(\\d++)(?:[.,](\\d*+))?[eE]\\+?(\\d{1,4})$"};
    static FixedRegex decimal = {.pattern = "^\\+?(\\d++)([.,])0*+$"};
    /* The marks are a comma, a point, an apostrophe, or a space of some width. */
    static FixedRegex grouped = {
        .pattern = "^\\+?([1-9]\\d{0,2}([,.' ]|\\xc2\\xa0|\\xe2\\x80[\\xaf\\x89\\x99])"
                   "(?:\\d{2,3}\\2)*\\d{3})(?:(?!\\2)[.,]0*+)?$"};
    RegexMatch as_decimal;
    RegexMatch as_grouped;
    *value = 0;
    if (regex_matches(&exponent, text, &as_decimal))
        return read_exponent(&as_decimal, value);
    bool is_decimal = regex_matches(&decimal, text, &as_decimal);
    bool is_grouped = regex_matches(&grouped, text, &as_grouped);
    if (!is_decimal && !is_grouped)
        return CELL_NUMBER_BAD;
    char mark = (is_decimal ? &as_decimal : &as_grouped)->groups[2].start[0];
    if (is_decimal && is_grouped) {
        if ((mark == habits->group_mark) == (mark == habits->decimal_mark))
            return CELL_NUMBER_AMBIGUOUS;
        is_decimal = mark == habits->decimal_mark;
    }
    *(is_decimal ? &habits->decimal_mark : &habits->group_mark) = mark;
    return read_digits((is_decimal ? &as_decimal : &as_grouped)->groups[1], value)
               ? CELL_NUMBER_OK
               : CELL_NUMBER_BAD;
}

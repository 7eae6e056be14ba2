#include "parse/callgrind/reader.h"

#include "base/text.h"

bool callgrind_fail(CallgrindReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set_at(reader->error, reader->path, reader->line_number, "%s", cause);
}

const char *callgrind_fail_on_word(CallgrindReader *reader, const char *word, const char *problem)
{
    const char *end = word;
    while (!is_blank(*end) && *end != '\n')
        end++;
    g_autofree char *excerpt = text_excerpt(slice_between(word, end));
    callgrind_fail(reader, "\"%s\" %s; the file is damaged", excerpt, problem);
    return NULL;
}

const char *callgrind_read_number(CallgrindReader *reader, const char *word, int64_t *value)
{
    *value = 0;
    if (word[0] == '.' && (unsigned char)word[1] <= ' ')
        return word + 1;
    const char *cursor = word + (*word == '-' || *word == '+');
    int base = cursor[0] == '0' && cursor[1] == 'x' ? 16 : 10;
    cursor += base == 16 ? 2 : 0;
    do {
        int digit = g_ascii_xdigit_value(*cursor);
        if (digit < 0 || digit >= base)
            return callgrind_fail_on_word(reader, word, "is not a whole number");
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return callgrind_fail_on_word(reader, word, "overflows 64 bits");
    } while (!is_blank(*++cursor) && *cursor != '\n');
    if (*word == '-')
        *value = -*value;
    return cursor;
}

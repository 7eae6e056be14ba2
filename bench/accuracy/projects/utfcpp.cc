/* Usage: PROGRAM validate|convert FILE. Checks UTF-8 text, or takes it to UTF-16 and back. */
#include "driver.h"

#include <iterator>
#include <utf8cpp/utf8.h>

static uint64_t validate(const std::string &text)
{
    if (!utf8::is_valid(text.begin(), text.end()))
        abort();
    return utf8::distance(text.begin(), text.end());
}

static uint64_t convert(const std::string &text)
{
    std::u16string wide;
    std::string narrow;
    utf8::utf8to16(text.begin(), text.end(), std::back_inserter(wide));
    utf8::utf16to8(wide.begin(), wide.end(), std::back_inserter(narrow));
    if (narrow != text)
        abort();
    return wide.size();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    std::string job = argv[1], text = read_file(argv[2]);
    return report(job == "validate" ? validate(text) : convert(text));
}

#include "cli/own_pages.h"

#include "base/regex.h"
#include "render/html/document.h"

#include <zlib.h>

bool starts_as_page(Slice start)
{
    static FixedRegex page = {.pattern =
                                  "^<!DOCTYPE html>\\n(?:.*\\n){3}<title>.* - benchcli</title>\\n"};
    return regex_matches(&page, start, NULL);
}

PageState page_find_state(Input *input)
{
    bool has_ended = false;
    bool has_checksum = false;
    unsigned long checksum = 0;
    for (Slice line; input_next_line(input, &line);) {
        char expected[sizeof PAGE_CHECKSUM_FORMAT + 8];
        g_snprintf(expected, sizeof expected, PAGE_CHECKSUM_FORMAT, checksum);
        bool is_checksum = slice_contains(line, PAGE_CHECKSUM_START);
        if ((has_ended && line.length > 0) || (is_checksum && !slice_equals(line, expected)) ||
            (has_checksum && !has_ended && !slice_equals(line, "</html>")))
            return PAGE_EDITED;
        has_checksum |= is_checksum;
        checksum = crc32_z(crc32_z(checksum, (const Bytef *)line.start, line.length),
                           (const Bytef *)"\n", 1);
        has_ended |= slice_equals(line, "</html>");
    }
    return !has_ended ? PAGE_EDITED : has_checksum ? PAGE_UNEDITED : PAGE_WITHOUT_CHECKSUM;
}

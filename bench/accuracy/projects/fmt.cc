/* Usage: PROGRAM table|floats. Formats lines of padded integers and names, or of floats. */
#include "driver.h"

#define FMT_HEADER_ONLY
#include <fmt/format.h>
#include <random>

enum { LINES = 120000 };

static void format_row(fmt::memory_buffer &line, uint32_t number)
{
    static const char *const names[] = {"open", "paid", "sent back", "cancelled", "on its way"};
    fmt::format_to(fmt::appender(line), "{:>10} {:<12} {:#010x} {}\n", number >> number % 24,
                   names[number % 5], number, number % 1000);
}

static void format_floats(fmt::memory_buffer &line, uint32_t number)
{
    double value = number / 977.0;
    fmt::format_to(fmt::appender(line), "{} {:.2f} {:.6e}\n", value, value, 1 / value);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    auto format_line = std::string(argv[1]) == "table" ? format_row : format_floats;
    std::minstd_rand draw;
    uint64_t digest = 0;
    for (int count = 0; count < LINES; count++) {
        fmt::memory_buffer line;
        format_line(line, draw());
        digest = digest * 31 + line.size() + line[line.size() - 2];
    }
    return report(digest);
}

/* Usage: PROGRAM parse|pack FILE. Parses a JSON array, or takes it to MessagePack and back. */
#include "driver.h"

#include <nlohmann/json.hpp>

using nlohmann::json;

enum { ROUNDS = 5 };

static uint64_t parse_repeatedly(const std::string &text)
{
    uint64_t elements = 0;
    for (int round = 0; round < ROUNDS; round++)
        elements += json::parse(text).size();
    return elements;
}

static uint64_t pack_repeatedly(const json &document)
{
    uint64_t elements = 0;
    for (int round = 0; round < ROUNDS; round++)
        elements += json::from_msgpack(json::to_msgpack(document)).size();
    return elements;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    std::string job = argv[1], text = read_file(argv[2]);
    return report(job == "parse" ? parse_repeatedly(text) : pack_repeatedly(json::parse(text)));
}

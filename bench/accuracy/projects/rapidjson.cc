/* Usage: PROGRAM parse|write FILE. Parses a JSON array, or writes it out again, several times. */
#include "driver.h"

#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

enum { ROUNDS = 28 };

static rapidjson::Document parse(const std::string &text)
{
    rapidjson::Document document;
    if (document.Parse(text.c_str()).HasParseError())
        abort();
    return document;
}

static uint64_t parse_repeatedly(const std::string &text)
{
    uint64_t elements = 0;
    for (int round = 0; round < ROUNDS; round++)
        elements += parse(text).Size();
    return elements;
}

static uint64_t write_repeatedly(const rapidjson::Document &document)
{
    uint64_t bytes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        rapidjson::StringBuffer buffer;
        rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
        document.Accept(writer);
        bytes += buffer.GetSize();
    }
    return bytes;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    std::string job = argv[1], text = read_file(argv[2]);
    return report(job == "parse" ? parse_repeatedly(text) : write_repeatedly(parse(text)));
}

// Writes and reads a document with nlohmann's JSON library.
#include <iostream>
#include <nlohmann/json.hpp>

constexpr int ROUNDS = 100;

/* unused code */

int main()
{
    nlohmann::json document;
    for (int i = 0; i < 40; i++)
        document.push_back(
            {{"id", i}, {"name", i % 3 ? "pear" : "long quince"}, {"mark", i / 8.0}});
    size_t size = 0;
    for (int round = 0; round < ROUNDS; round++)
        size += nlohmann::json::parse(document.dump()).size();
    std::cout << size << '\n';
}

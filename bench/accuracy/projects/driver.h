/* What the libraries' drivers share. */
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

static inline std::string read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0) {
        perror(path);
        exit(1);
    }
    std::string text(ftell(file), '\0');
    rewind(file);
    text.resize(fread(&text[0], 1, text.size(), file));
    fclose(file);
    return text;
}

static inline int report(uint64_t result)
{
    return printf("%llu\n", (unsigned long long)result) < 0;
}

/* Checks that a file is there by opening it, or with stat. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pair.h"

enum { ROUNDS = 45000 };
static int exists(const char *path)
{
    struct stat status;
    if (AFTER)
        return stat(path, &status) == 0;
    int file = open(path, O_RDONLY);
    return file >= 0 && close(file) == 0;
}

int main(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum += exists(round % 4 ? "/usr/include/stdio.h" : "/usr/include/absent.h") != 0;
    return report(sum);
}

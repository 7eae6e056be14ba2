/*
 * Starts qemu for binfmt_misc, in scripts/test-arm64, with options that a cleared environment would
 * lose as variables. Valgrind refuses the cache lines of qemu's default processor, and ends threads
 * with signal 64, which qemu has no room for by default.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef EMULATOR
#define EMULATOR "/usr/bin/qemu-aarch64"
#endif

/* The kernel gives this program's name, the path of the other, and that one's own arguments. */
int main(int count, char **words)
{
    if (count < 3)
        return 127;
    char *options[] = {EMULATOR, "-cpu",   "neoverse-n1", "-t",    "32 36 27,63 63 2",
                       "-0",     words[2], "--",          words[1]};
    size_t option_count = sizeof options / sizeof *options;
    char **command = calloc(option_count + (size_t)count, sizeof *command);
    if (!command)
        return 127;
    for (size_t i = 0; i < option_count; i++)
        command[i] = options[i];
    for (int i = 3; i < count; i++)
        command[option_count++] = words[i];
    execv(command[0], command);
    perror(command[0]);
    return 127;
}

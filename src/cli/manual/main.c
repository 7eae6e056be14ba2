/* make-manual FILE prints the manual page or completion of that name. The build runs it. */
#include "cli/manual/manual.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    void (*print)(void);
} files[] = {
    {"benchcli.1", print_manual_page},
    {"benchcli", print_bash_completion},
    {"_benchcli", print_zsh_completion},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof files / sizeof *files; i++) {
        if (strcmp(argv[1], files[i].name) == 0) {
            files[i].print();
            return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    fputs("usage: make-manual benchcli.1|benchcli|_benchcli\n", stderr);
    return EXIT_FAILURE;
}

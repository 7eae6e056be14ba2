#include "cli/help.h"

#include "base/slice.h"
#include "cli/option_sections.h"
#include "cli/options.h"

#include <stdio.h>

enum { LINE_WIDTH = 79, HELP_COLUMN = 28 };

/* The cursor is already at `indent`. */
static void print_wrapped(const char *text, size_t indent)
{
    size_t column = indent;
    for (Slice rest = slice_of(text); rest.length > 0;) {
        Slice word = slice_take_until(&rest, ' ');
        if (column > indent && column + 1 + word.length > LINE_WIDTH) {
            printf("\n%*s", (int)indent, "");
            column = indent;
        }
        column +=
            (size_t)printf("%s%.*s", column > indent ? " " : "", (int)word.length, word.start);
    }
    putchar('\n');
}

static void print_option(const Option *option)
{
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s%s%s", setting_name(option->key), option->value ? " " : "",
                    option->value ? option->value : "");
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s", HELP_COLUMN - width, "");
    print_wrapped(option->help, HELP_COLUMN);
}

void help_print_command(const Command *command)
{
    const char *lead = "Usage:";
    for (Slice forms = slice_of(command->usage); forms.length > 0; lead = "   or:") {
        Slice form = slice_take_until(&forms, '\n');
        printf("%s benchcli %s %.*s\n", lead, command->name, (int)form.length, form.start);
    }
    putchar('\n');
    print_wrapped(command->description, 0);
    g_autoptr(GPtrArray) options = options_list(command);
    const char *last_heading = NULL;
    for (size_t i = 0; i < options->len; i++) {
        const char *heading = option_heading(options, i);
        if (heading != last_heading)
            printf("\n%s:\n", last_heading = heading);
        print_option(options->pdata[i]);
    }
}

void help_print_overview(void)
{
    printf("Usage: benchcli COMMAND [OPTION]... [FILE]...\n\n");
    print_wrapped(program_description, 0);
    printf("\nCommands:\n");
    for (const Command *const *command = commands; *command; command++)
        printf("  %-10s %s\n", (*command)->name, (*command)->summary);
    printf("\nExit status:\n");
    for (int code = 0; code < EXIT_CODE_COUNT; code++)
        printf("  %d  %s\n", code, exit_code_meanings[code]);
    printf("\nStart with: benchcli run script.php\n"
           "For a command's options: benchcli COMMAND --help\n");
}

#include "cli/manual/manual.h"

#include "base/slice.h"
#include "cli/options.h"

#include <stdio.h>

/* A plain '-' or '\'' would be set as a hyphen or a curly quote, which a shell does not take. */
static void print_line(const char *start, Slice text)
{
    printf("%s\\&", start);
    for (size_t i = 0; i < text.length; i++) {
        char next = text.start[i];
        if (next == '-' || next == '\'' || next == '\\')
            fputs(next == '-' ? "\\-" : next == '\'' ? "\\(aq" : "\\e", stdout);
        else
            putchar(next);
    }
    putchar('\n');
}

static void print_option(const Option *option)
{
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    g_autofree char *form = g_strconcat("--", setting_name(option->key), option->value ? " " : NULL,
                                        option->value, NULL);
    print_line("\\fB", slice_of(form));
    print_line("\\fR", slice_of(option->help));
}

static void print_command(const Command *command)
{
    printf(".SS %s\n", command->name);
    for (Slice forms = slice_of(command->usage); forms.length > 0; puts(".br")) {
        printf(".B benchcli %s\n", command->name);
        print_line("", slice_take_until(&forms, '\n'));
    }
    print_line(".PP\n", slice_of(command->description));
    g_autoptr(GPtrArray) options = options_list(command);
    for (size_t i = 0; i < options->len; i++)
        print_option(options->pdata[i]);
}

void print_manual_page(void)
{
    puts(".TH BENCHCLI 1 \"\" \"" PACKAGE_STRING "\"\n.nh\n.ad l\n"
         ".SH NAME\nbenchcli \\- find the commit and line that made a program slower\n"
         ".SH SYNOPSIS\n.B benchcli\nCOMMAND [OPTION]... [FILE]...");
    print_line(".SH DESCRIPTION\n", slice_of(program_description));
    puts("Options may follow files, and \\- is standard input.\n.SH COMMANDS");
    for (const Command *const *command = commands; *command; command++)
        print_command(*command);
    puts(".SH EXIT STATUS");
    for (int code = 0; code < EXIT_CODE_COUNT; code++)
        printf(".TP\n%d\n%s\n", code, exit_code_meanings[code]);
    puts(".SH ENVIRONMENT\n.TP\nNO_COLOR\nturns colour off\n"
         ".TP\nTMPDIR\nwhere valgrind's files stay while a benchmark runs\n"
         ".TP\nXDG_CACHE_HOME\ntakes the place of ~/.cache\n"
         ".SH FILES\n.TP\nbenchcli.ini\nthe suite that run reads if it has no target\n"
         ".TP\n~/.cache/benchcli\nup to 1 GB of translations, PHP's setups, and the checkouts of "
         "check and bisect; it may be removed\n"
         ".SH EXAMPLES\n.nf\nbenchcli check script.php\nbenchcli run \\-o history.csv script.php\n"
         "benchcli compare history.csv\nbenchcli profile script.php\n.fi\n"
         ".SH SEE ALSO\n.BR valgrind (1),\n.BR \"benchcli\\-nightly \\-\\-help\" ,\n"
         "and the pages in share/doc/benchcli");
}

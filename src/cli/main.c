#include "cli/console.h"
#include "cli/help.h"
#include "cli/options.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* If a standard stream were closed, the next file to be opened would take its place. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            _exit(EXIT_ERROR);
}

static const Command *find_command(const char *name, GError **error)
{
    for (const Command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    if (g_file_test(name, G_FILE_TEST_EXISTS))
        error_set(error, "%s is not a command; to measure it, type: benchcli run %s", name, name);
    else
        error_set(error, "%s is not a command; see benchcli --help", name);
    return NULL;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static ExitCode dispatch(int count, char **words, Interrupt *interrupt, GError **error)
{
    if (count == 0) {
        error_set(error,
                  "a command is needed, as in: benchcli run script.php; see benchcli --help");
        return EXIT_ERROR;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts(PACKAGE_STRING);
        return EXIT_DONE;
    }
    bool helps = asks_for_help(words[0]);
    if (helps && count == 1) {
        help_print_overview();
        return EXIT_DONE;
    }
    const Command *command = find_command(words[helps ? 1 : 0], error);
    g_auto(Arguments) arguments = {0};
    if (!command || (!helps && !options_parse(command, count, words, &arguments, error)))
        return EXIT_ERROR;
    arguments.interrupt = interrupt;
    if (!helps && !settings_flag(arguments.settings, KEY_help))
        return command->run(&arguments, error);
    help_print_command(command);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    /* A file size limit becomes a write error, and an ignored SIGCHLD would hide exit codes. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    g_autoptr(GError) error = NULL;
    Interrupt interrupt = INTERRUPT_INIT;
    ExitCode code = dispatch(argc - 1, argv + 1, &interrupt, &error);
    g_warn_if_fail(!error || code == EXIT_ERROR);
    if (!console_flush(error ? NULL : &error))
        code = EXIT_ERROR;
    if (error)
        console_message(error->message);
    if (interrupt.signal != 0)
        console_message("interrupted; the runs that had ended are kept");
    interrupt_clear(&interrupt);
    /* Dying of the signal tells a calling shell to stop too. */
    if (interrupt.signal != 0) {
        signal(interrupt.signal, SIG_DFL);
        raise(interrupt.signal);
    }
    return (int)code;
}

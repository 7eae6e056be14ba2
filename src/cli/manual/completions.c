#include "cli/manual/manual.h"

#include "cli/options.h"

#include <stdio.h>

/* The option's fixed choices with spaces between them, or NULL. */
static char *choices_of(const Option *option)
{
    return option->value && g_ascii_islower(option->value[0]) && strchr(option->value, '|')
               ? g_strdelimit(g_strdup(option->value), "|", ' ')
               : NULL;
}

static void print_bash_command(const Command *command)
{
    g_autoptr(GPtrArray) options = options_list(command);
    printf("    %s)\n        [[ $word == -* ]] && words='", command->name);
    for (size_t i = 0; i < options->len; i++)
        printf(" --%s", setting_name(((const Option *)options->pdata[i])->key));
    puts("'");
    for (size_t i = 0; i < options->len; i++) {
        const Option *option = options->pdata[i];
        g_autofree char *choices = choices_of(option);
        if (choices)
            printf("        [[ $previous == --%s ]] && words='%s'\n", setting_name(option->key),
                   choices);
    }
    puts("        ;;");
}

void print_bash_completion(void)
{
    puts(
        "# shellcheck shell=bash\n_benchcli() {\n"
        "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=''\n"
        "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
        "    [[ $word == = ]] && word=''\n"
        "    case ${COMP_WORDS[1]} in");
    for (const Command *const *command = commands; *command; command++)
        print_bash_command(*command);
    printf("    esac\n    ((COMP_CWORD == 1)) && words='--help --version");
    for (const Command *const *command = commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
         "complete -o default -F _benchcli benchcli");
}

/* `name` is the option's long or short form. Any option may be given again. */
static void print_zsh_option(const Option *option, const char *name, const char *joint)
{
    g_autoptr(GString) help = g_string_new(option->help);
    g_string_replace(help, "]", "\\]", 0);
    g_autoptr(GString) form = g_string_new("");
    g_string_printf(form, "*%s%s[%s]", name, option->value ? joint : "", help->str);
    g_autofree char *choices = choices_of(option);
    if (choices)
        g_string_append_printf(form, ":choice:(%s)", choices);
    else if (option->value)
        g_string_append_printf(form, ":%s:%s", option->value,
                               strcmp(option->value, "DIR") == 0    ? "_files -/"
                               : strcmp(option->value, "FILE") == 0 ? "_files"
                                                                    : " ");
    g_autofree char *quoted = g_shell_quote(form->str);
    printf("        %s \\\n", quoted);
}

static void print_zsh_command(const Command *command)
{
    g_autoptr(GPtrArray) options = options_list(command);
    printf("%s)\n    _arguments -s -S \\\n", command->name);
    for (size_t i = 0; i < options->len; i++) {
        const Option *option = options->pdata[i];
        g_autofree char *name = g_strconcat("--", setting_name(option->key), NULL);
        print_zsh_option(option, name, "=");
        if (option->letter)
            print_zsh_option(option, (char[]){'-', option->letter, '\0'}, "+");
    }
    puts("        '*:file:_files'\n    ;;");
}

void print_zsh_completion(void)
{
    puts("#compdef benchcli\nif ((CURRENT == 2)); then\n    local -a names=(");
    for (const Command *const *command = commands; *command; command++) {
        g_autofree char *entry = g_strconcat((*command)->name, ":", (*command)->summary, NULL);
        g_autofree char *quoted = g_shell_quote(entry);
        printf("        %s\n", quoted);
    }
    puts("    )\n    _describe command names\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    for (const Command *const *command = commands; *command; command++)
        print_zsh_command(*command);
    puts("esac");
}

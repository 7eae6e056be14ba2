#include "cli/options.h"

#include "cli/option_sections.h"

#include <getopt.h>

enum { OPERAND = 1, FIRST_LONG_CODE = 256 };

GPtrArray *options_list(const Command *command)
{
    static const Option help = {KEY_help, 'h', NULL, "show this help"};
    GPtrArray *list = g_ptr_array_new();
    for (size_t group = 0; group < OPTION_GROUP_LIMIT; group++)
        for (const Option *option = command->options[group]; option && option->key != KEY_NONE;
             option++)
            g_ptr_array_add(list, (void *)option);
    g_ptr_array_add(list, (void *)&help);
    options_sort_by_section(list);
    return list;
}

static int option_code(const GPtrArray *options, size_t index)
{
    const Option *option = options->pdata[index];
    return option->letter ? option->letter : FIRST_LONG_CODE + (int)index;
}

static const Option *find_option(const GPtrArray *options, int code)
{
    for (size_t i = 0; i < options->len; i++)
        if (option_code(options, i) == code)
            return options->pdata[i];
    return NULL;
}

static struct option *make_getopt_tables(const GPtrArray *options, GString *letters)
{
    struct option *table = g_new0(struct option, options->len + 1);
    for (size_t i = 0; i < options->len; i++) {
        const Option *option = options->pdata[i];
        table[i] = (struct option){setting_name(option->key),
                                   option->value ? required_argument : no_argument, NULL,
                                   option_code(options, i)};
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    return table;
}

static bool reject_option(const Command *command, const GPtrArray *options, const char *word,
                          GError **error)
{
    const Option *option = find_option(options, optopt);
    if (option && option->value)
        return error_set(error, "--%s needs a value: --%s %s", setting_name(option->key),
                         setting_name(option->key), option->value);
    if (option)
        return error_set(error, "--%s takes no value", setting_name(option->key));
    char letter[] = {'-', (char)optopt, '\0'};
    return error_set(error, "unknown or ambiguous option %s; see benchcli %s --help%s",
                     optopt ? letter : word, command->name,
                     command->takes_trailing ? ", and put -- before a program's own options" : "");
}

static bool check_operands(const Command *command, const Arguments *arguments, GError **error)
{
    unsigned count = g_strv_length(arguments->operands);
    bool too_many = command->most_operands > 0 && count > command->most_operands;
    if (settings_flag(arguments->settings, KEY_help) ||
        (count >= command->least_operands && !too_many))
        return true;
    return error_set(error, "too %s files; usage: benchcli %s %.*s", too_many ? "many" : "few",
                     command->name, (int)strcspn(command->usage, "\n"), command->usage);
}

bool options_parse(const Command *command, int count, char **words, Arguments *arguments,
                   GError **error)
{
    g_autoptr(GPtrArray) options = options_list(command);
    /* '-' returns operands in place, which shows what stood before "--"; ':' keeps getopt quiet. */
    g_autoptr(GString) letters = g_string_new("-:");
    g_autofree struct option *table = make_getopt_tables(options, letters);
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    *arguments = (Arguments){.settings = settings_new(), .words = words};
    for (int code; (code = getopt_long(count, words, letters->str, table, NULL)) != -1;) {
        const Option *option = find_option(options, code);
        if (code == OPERAND) {
            g_strv_builder_add(operands, optarg);
        } else if (option) {
            g_autofree char *origin = g_strconcat("--", setting_name(option->key), NULL);
            settings_add(arguments->settings, option->key, option->value ? optarg : "yes", origin);
        } else {
            return reject_option(command, options, words[optind - 1], error);
        }
    }
    if (!command->takes_trailing)
        g_strv_builder_addv(operands, (const char **)words + optind);
    arguments->trailing = g_strdupv(words + (command->takes_trailing ? optind : count));
    arguments->operands = g_strv_builder_end(operands);
    return check_operands(command, arguments, error);
}

void arguments_clear(Arguments *arguments)
{
    g_clear_pointer(&arguments->settings, g_ptr_array_unref);
    g_strfreev(arguments->operands);
    g_strfreev(arguments->trailing);
}

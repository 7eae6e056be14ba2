#include "run/plan/php_extension.h"

#include "run/process/helper_command.h"
#include "run/process/installed_files.h"

#define WAY_OUT                                                                                    \
    "install php-dev for that PHP, which must be 8.2 or later, and run configure and make again; " \
    "--with-php-config picks among several"

char *php_extension_option(const Benchmark *benchmark, GError **error)
{
    const char *php = benchmark->program->words[0];
    g_autofree char *path = installed_file_find("benchcli-php.so", NULL);
    if (!path) {
        error_set(error,
                  "this benchcli has no extension with which to name the functions in %s; " WAY_OUT,
                  php);
        return NULL;
    }
    /* In single quotes, PHP's ini syntax takes every other character as it stands. */
    g_autofree char *option =
        g_strdup_printf(strchr(path, '\'') ? "-dextension=\"%s\"" : "-dextension='%s'", path);
    const char *words[] = {php, "-n", option, "-r", "exit(extension_loaded('benchcli') ? 0 : 1);",
                           NULL};
    g_autofree char *output = helper_command_output(words, NULL, NULL, NULL);
    if (output)
        return g_steal_pointer(&option);
    error_set(error, "%s (%s) cannot load %s, which was built for " PHP_BUILT_FOR "; " WAY_OUT, php,
              benchmark->blank_row->runtime, path);
    return NULL;
}

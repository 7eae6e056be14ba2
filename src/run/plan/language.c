#include "run/plan/language.h"

#include "base/regex.h"

static const Language languages[] = {
    {" .php .phar ", "php", "php|php-cgi", {"-r", "echo PHP_BINARY;"}},
    {" .py ", "python3", "python|pypy", {"-c", "import sys; print(sys.executable)"}},
    {" .rb ", "ruby", "ruby", {"-e", "print RbConfig.ruby"}},
    {" .pl ", "perl", "perl", {"-e", "print $^X"}},
    {" .js .mjs .cjs ", "node", "node|nodejs", {"-p", "process.execPath"}},
    {"", "java", "java", {NULL, NULL}},
    {" .bash ", "bash", "bash", {NULL, NULL}},
    {" .sh ", "sh", "sh|dash|zsh", {NULL, NULL}},
};

const Language *const language_php = &languages[0];
const Language *const language_python = &languages[1];
const Language *const language_node = &languages[4];
const Language *const language_java = &languages[5];

const Language *language_of_script(const char *path)
{
    /* vitest compiles these itself. Other TypeScript is mostly what a script imports. */
    static FixedRegex of_vitest = {.pattern = "\\.bench(?:mark)?\\.[cm]?[jt]sx?\\z"};
    if (regex_matches(&of_vitest, slice_of(path), NULL))
        return language_node;
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot : "/", -1);
    g_autofree char *word = g_strdup_printf(" %s ", extension);
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (strstr(languages[i].extensions, word))
            return &languages[i];
    return NULL;
}

const Language *language_of_interpreter(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        g_autofree char *pattern = g_strdup_printf("(^|/)(%s)[\\d.]*\\z", languages[i].programs);
        g_autoptr(Regex) name = regex_new(pattern, NULL);
        if (regex_search(name, slice_of(path), 0, NULL) == REGEX_FOUND)
            return &languages[i];
    }
    return NULL;
}

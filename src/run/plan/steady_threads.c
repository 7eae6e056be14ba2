#include "run/plan/steady_threads.h"

#include "run/process/executable.h"

/* An OpenMP thread would spin while it waits, for as long as valgrind lets it run. */
void steady_threads_set_variables(char ***environment)
{
    *environment = g_environ_setenv(*environment, "OMP_WAIT_POLICY", "passive", FALSE);
}

static bool sizes_heap(const Program *program, char **environment)
{
    const char *options = g_environ_getenv(environment, "NODE_OPTIONS");
    for (char **word = program->words + 1; *word && **word == '-'; word++)
        if (strstr(*word, "space"))
            return true;
    return options && strstr(options, "space");
}

/* V8's --predictable would also give every process the same Math.random. */
static void add_node_options(const Program *program, char **environment, GStrvBuilder *words)
{
    g_strv_builder_add(words, "--single-threaded");
    if (!sizes_heap(program, environment))
        g_strv_builder_add(words, "--predictable-gc-schedule");
}

void steady_threads_add_options(const Program *program, char **environment, GStrvBuilder *words)
{
    /* A wrapper script may not pass options on. */
    if (file_has_shebang(program->words[0]))
        return;
    if (program->language == language_node)
        add_node_options(program, environment, words);
    /* A method then waits for its compiled code, and no thread samples statistics on a timer. */
    if (program->language == language_java)
        g_strv_builder_add_many(words, "-Xbatch", "-XX:-UsePerfData", NULL);
}
